import os
from types import SimpleNamespace

import pytest

from autograd import Value

os.environ["MPLBACKEND"] = "Agg"  # here and in the programs that tests start


@pytest.fixture
def chain():
    """The course's chain. Its Values take their names from these attributes."""
    x, y, w1, w2 = Value(1), Value(1), Value(0.5), Value(3)
    h = w1 * x
    y_hat = w2 * h
    L = 0.5 * (y_hat - y) ** 2
    return SimpleNamespace(x=x, y=y, w1=w1, w2=w2, h=h, y_hat=y_hat, L=L)


@pytest.fixture
def hard_labels():
    return [
        *("w_{1}", "x>0", "P(y|x)", "\\nabla", "a:b", "a:b", "<b>", '"', "\\N", "&lt;", "]]>"),
        *("</script><img src=x onerror=alert(1)>", "$title", "'", "学习率", "ends in \\"),
    ]
