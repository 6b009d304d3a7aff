"""The expected result of every pair of throws, independent of the rules module."""

from rpsls_web import CLASSIC, RPSLS

# player, computer, outcome, sentence
FIVE_THROWS = """\
rock     rock     tie  Both threw rock
rock     paper    loss Paper covers rock
rock     scissors win  Rock crushes scissors
rock     lizard   win  Rock crushes lizard
rock     spock    loss Spock vaporizes rock
paper    rock     win  Paper covers rock
paper    paper    tie  Both threw paper
paper    scissors loss Scissors cuts paper
paper    lizard   loss Lizard eats paper
paper    spock    win  Paper disproves Spock
scissors rock     loss Rock crushes scissors
scissors paper    win  Scissors cuts paper
scissors scissors tie  Both threw scissors
scissors lizard   win  Scissors decapitates lizard
scissors spock    loss Spock smashes scissors
lizard   rock     loss Rock crushes lizard
lizard   paper    win  Lizard eats paper
lizard   scissors loss Scissors decapitates lizard
lizard   lizard   tie  Both threw lizard
lizard   spock    win  Lizard poisons Spock
spock    rock     win  Spock vaporizes rock
spock    paper    loss Paper disproves Spock
spock    scissors win  Spock smashes scissors
spock    lizard   loss Lizard poisons Spock
spock    spock    tie  Both threw Spock"""
THREE_THROWS = """\
rock     rock     tie  Both threw rock
rock     paper    loss Paper covers rock
rock     scissors win  Rock breaks scissors
paper    rock     win  Paper covers rock
paper    paper    tie  Both threw paper
paper    scissors loss Scissors cut paper
scissors rock     loss Rock breaks scissors
scissors paper    win  Scissors cut paper
scissors scissors tie  Both threw scissors"""
EXPECTED_ROUNDS = tuple(
    (rules, *line.split(maxsplit=3))
    for rules, table in [(RPSLS, FIVE_THROWS), (CLASSIC, THREE_THROWS)]
    for line in table.splitlines()
)


def parse_throw_keys(keys):
    """Return the throws for their shortcut `keys`, such as "RPSLK"."""
    return [RPSLS.throws["RPSLK".index(key)] for key in keys]
