"""These are Langton's ant and Paterson's worms as their definitions read, with nothing shared with the product."""

from itertools import cycle

WORM_STEPS = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)]


class NaiveAnt:
    """This ant keeps a dictionary of the cells that have any colour but the first."""

    def __init__(self, rule, start=()):
        self.rule = rule
        self.colours = dict.fromkeys(start, 1)
        self.position = (0, 0)
        self.direction = (0, -1)

    @property
    def heading(self):
        return {(0, -1): "N", (1, 0): "E", (0, 1): "S", (-1, 0): "W"}[self.direction]

    def walk(self, steps):
        """Take some steps, and return the colours that were found."""
        found = []
        x, y = self.position
        dx, dy = self.direction
        for _ in range(steps):
            colour = self.colours.pop((x, y), 0)
            found.append(colour)
            if colour + 1 < len(self.rule):
                self.colours[x, y] = colour + 1
            match self.rule[colour]:
                case "R":
                    dx, dy = -dy, dx
                case "L":
                    dx, dy = dy, -dx
                case "U":
                    dx, dy = -dx, -dy
            x, y = x + dx, y + dy
        self.position = (x, y)
        self.direction = (dx, dy)
        return found


def naive_worm(digits, limit, is_cycling=False):
    """Return the vertices of a worm's path, and its outcome."""
    path = [(0, 0), (1, 0)]
    eaten = {frozenset(path)}
    heading = 0
    turns = cycle(digits) if is_cycling else iter(digits)
    choices = {}
    while True:
        x, y = path[-1]
        free_ends = {}
        for turn in (0, 1, 2, 4, 5):
            dx, dy = WORM_STEPS[(heading + turn) % 6]
            if frozenset([(x, y), (x + dx, y + dy)]) not in eaten:
                free_ends[turn] = (x + dx, y + dy)
        situation = tuple(free_ends)
        if not situation:
            return path, "died"
        if is_cycling:
            turn = next(turns)
        elif len(situation) == 1:
            turn = situation[0]
        elif situation in choices:
            turn = choices[situation]
        else:
            turn = next(turns, None)
            choices[situation] = turn
        if turn not in situation:
            return path, "needs-digit" if turn is None else "blocked"
        if len(path) > limit:
            return path, "limit"
        heading += turn
        path.append(free_ends[turn])
        eaten.add(frozenset(path[-2:]))
