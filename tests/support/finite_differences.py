"""Plain central differences, so that the engine's tests do not lean on `gradcheck`."""


def slopes(function, point, h=1e-5):
    """∂function/∂x for each x of the point."""

    def at(i, step):
        return function(*(x + step * (i == j) for j, x in enumerate(point)))

    return [(at(i, h) - at(i, -h)) / (2 * h) for i in range(len(point))]
