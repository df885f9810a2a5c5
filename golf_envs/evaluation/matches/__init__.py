"""Playing games: who takes part, the games themselves, and agents' faults."""
