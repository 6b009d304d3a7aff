"""Analysis of a game: habit detection, statistics and explanations of predictions."""
