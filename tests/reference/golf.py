"""Golf solitaire with lists of cards."""

RANKS = "A23456789TJQK"
DRAW = 7

# What may go on a King and on an Ace. Every other card takes its two neighbours.
ENDS = {
    "strict": {"K": "", "A": "2"},
    "queens_on_kings": {"K": "Q", "A": "2"},
    "wrap": {"K": "QA", "A": "2K"},
}


class GolfHole:
    """One hole. Columns have their exposed card last; the stock has its next card first."""

    def __init__(self, board_text, rules="strict", stock_bonus=False):
        talon, foundations, *columns = board_text.strip().splitlines()
        self.stock = talon.removeprefix("Talon:").split()
        self.top = foundations.removeprefix("Foundations:").split()[-1]
        self.columns = [line.removeprefix(":").split() for line in columns]
        self.ends = ENDS[rules]
        self.stock_bonus = stock_bonus

    def fits(self, card):
        rank, top_rank = card[0], self.top[0]
        if top_rank in self.ends:
            return rank in self.ends[top_rank]
        return abs(RANKS.index(rank) - RANKS.index(top_rank)) == 1

    def legal(self):
        if not any(self.columns):
            return []
        plays = [n for n, column in enumerate(self.columns) if column and self.fits(column[-1])]
        return [*plays, DRAW] if self.stock else plays

    def play(self, action):
        if action not in self.legal():
            raise ValueError(f"{action} is not one of {self.legal()}")
        self.top = self.stock.pop(0) if action == DRAW else self.columns[action].pop()

    @property
    def over(self):
        return not self.legal()

    @property
    def score(self):
        cards_left = sum(len(column) for column in self.columns)
        if cards_left == 0 and self.stock_bonus:
            return -len(self.stock)
        return cards_left


def match_rewards(scores, scoring):
    """Each player's reward for one hole of a match, scored by "holes" or by "total"."""
    rivals = len(scores) - 1
    if scoring == "total":
        return [((sum(scores) - own) / rivals if rivals else 0.0) - own for own in scores]
    best = min(scores)
    if scores.count(best) > 1:
        return [0.0] * len(scores)
    return [1.0 if own == best else -1 / rivals for own in scores]
