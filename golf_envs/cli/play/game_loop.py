"""Playing a game through: asking people for their moves, and agents for theirs."""

from rich.text import Text

from golf_envs.agents.base import Agent
from golf_envs.cli.play.autosave import Autosave
from golf_envs.cli.play.guide import Choice
from golf_envs.cli.play.screen import Screen
from golf_envs.core.checks import shown

_SHORTEST_ABBREVIATION = 3


class GameLoop:
    def __init__(self, screen: Screen, agents: dict[int, Agent], autosave: Autosave) -> None:
        self.screen, self.history, self.guide = screen, screen.history, screen.guide
        self._agents, self._autosave = agents, autosave
        self._viewer = (screen.people or [0])[0]
        self._takes_turns_looking = (
            self.guide.has_secrets and len(screen.people) > 1 and not screen.reveal
        )
        self._at_keyboard: int | None = None

    def run(self) -> None:
        self._welcome()
        if self.history.over:
            self.screen.close_hole(len(self.history.moves), self._viewer)
            self.screen.result()
            return
        try:
            while not self.history.over:
                self._take_turn()
            self.screen.result()
        except (EOFError, KeyboardInterrupt):
            self.screen.say()
        finally:
            self._autosave.finish()

    def _welcome(self) -> None:
        history, say = self.history, self.screen.say
        seats = ", ".join(f"player_{seat}: {who}" for seat, who in enumerate(history.players))
        deal = f", deal {history.set_up['deal']}" if "deal" in history.set_up else ""
        say(f"{history.game.name.title()}{deal}, seed {history.seed}. {seats}.", "bold")
        for seat, agent in self._agents.items():
            if agent.needs_open_stock and not history.game.options["open_stock"]:
                say(f"{self.screen.who(seat)} sees the hidden stock: it is a bound, not a rival.")
        if self.screen.people and not history.over:
            say(f"{self.guide.how_to_move}\nType help for the rules, hints, saving and more.")

    def _take_turn(self) -> None:
        history, screen, seat = self.history, self.screen, self.history.to_move
        if seat in self._agents:
            history.ask(self._agents[seat])
        elif not self._ask_person(seat):
            return
        screen.tell(history.moves[-1], self._viewer)
        if screen.close_hole(len(history.moves), self._viewer):
            self._at_keyboard = None
            if screen.people and not history.over:
                self._between_holes()

    def _between_holes(self) -> None:
        if self._pause("Press Enter for the next hole") in ("u", "undo"):
            self._undo(self._viewer)

    def _pause(self, prompt: str) -> str:
        """Wait for any line, and give its first word. Quitting and saving work here too."""
        while True:
            word, _, rest = self.screen.ask(prompt).partition(" ")
            if word.lower() in ("q", "quit", "exit"):
                raise EOFError
            if word.lower() != "save":
                return word.lower()
            self._autosave.save_as(rest.strip())

    def _hand_over(self, seat: int) -> None:
        """Clear away one person's secrets, and tell the next what has happened meanwhile."""
        if self._at_keyboard is not None:
            self._pause("Press Enter to hide your cards")
        self.screen.wipe()
        self._pause(f"Pass the keyboard to player_{seat}, and press Enter")
        moves = self.history.moves
        own = [number for number, move in enumerate(moves) if move.seat == seat]
        for move in moves[own[-1] if own else 0 :]:
            self.screen.tell(move, seat)

    def _ask_person(self, seat: int) -> bool:
        """Whether a move was made, rather than taken back."""
        self._autosave.update()
        if self._takes_turns_looking and seat != self._at_keyboard:
            self._hand_over(seat)
        self._viewer = self._at_keyboard = seat
        self.screen.table(self.history.states, seat)
        if notice := self.guide.notice():
            self.screen.say(notice, "bold yellow")
        choices = self.guide.choices()
        self._offer(choices)
        while True:
            answer = self.screen.ask(f"player_{seat}")
            word, _, rest = answer.partition(" ")
            match word.lower():
                case "q" | "quit" | "exit":
                    raise EOFError
                case "h" | "hint":
                    self._hint(choices)
                case "u" | "undo":
                    if self._undo(seat):
                        return False
                case "save":
                    self._autosave.save_as(rest.strip())
                case "?" | "help":
                    self._help(choices)
                case _:
                    if choice := self._chosen(answer, choices):
                        self.history.play(choice.action)
                        return True
                    self._offer(choices)

    def _offer(self, choices: list[Choice]) -> None:
        line = Text("Moves:")
        for choice in choices:
            if len(line.plain.rpartition("\n")[2]) + len(choice.name) > 70:
                line.append("\n      ")
            line.append(f"  [{choice.key}] ", "bold yellow").append(choice.name)
        self.screen.say(line)

    def _chosen(self, answer: str, choices: list[Choice]) -> Choice | None:
        """The one move that the answer means. Otherwise, says what is wrong with it."""
        typed, names = " ".join(answer.lower().split()), self.history.game.action_names
        for spelled in (lambda c: (c.key, c.name.lower(), names[c.action]), lambda c: c.also):
            if len(meant := [choice for choice in choices if typed in spelled(choice)]) == 1:
                return meant[0]
        if not meant and (reason := self.guide.refusal(typed)):
            self.screen.say(reason, "yellow")
            return None
        if not meant and len(typed) >= _SHORTEST_ABBREVIATION and typed not in names:
            meant = [choice for choice in choices if names[choice.action].startswith(typed)]
        if len(meant) == 1:
            return meant[0]
        if meant:
            problem = f"could be {' or '.join(choice.name for choice in meant)}"
        else:
            problem = "is not one of your moves"
        if typed:
            self.screen.say(f"{shown(answer)} {problem}. Try again, or type help.", "yellow")
        return None

    def _hint(self, choices: list[Choice]) -> None:
        hint, names = self.guide.hint(), {choice.action: choice.name for choice in choices}
        width, best = max(map(len, names.values())), next(iter(hint.values.values()))
        self.screen.say(hint.heading)
        for action, value in hint.values.items():
            mark = "  best" if value == best else ""
            self.screen.say(f"  {names[action]:{width}}  {value:>7}{mark}", mark and "green")

    def _undo(self, seat: int) -> bool:
        own = [number for number, move in enumerate(self.history.moves) if move.seat == seat]
        if not self.guide.has_undo:
            self.screen.say("This game has no undo: the others have seen your card.", "yellow")
        elif not own:
            self.screen.say("You have no move to take back.", "yellow")
        else:
            name = self.history.game.action_names[self.history.moves[own[-1]].action]
            self.history.rewind(own[-1])
            self.screen.say(f"Took back: {name}.")
            return True
        return False

    def _help(self, choices: list[Choice]) -> None:
        commands = {
            "hint, h": "the value of each move",
            "undo, u": "take back your last move",
            "save FILE": "save the game, and keep that file up to date",
            "quit, q": "stop here; the game is kept",
        }
        self.screen.say(f"{self.guide.aim}\n")
        for choice in choices:
            label = Text(f"[{choice.key}] ", "bold yellow").append(choice.name, "bold default")
            self.screen.say(Text.assemble(label, f": {self.guide.explain(choice.action)}"))
        self.screen.say(f"\n{self.guide.how_to_move}")
        for name, meaning in commands.items():
            if self.guide.has_undo or not name.startswith("undo"):
                self.screen.say(f"  {name:11}{meaning}")
