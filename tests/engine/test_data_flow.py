"""Bytecode shows whether a number that is read from a Value can influence the program."""

import pytest

from autograd.data_flow import Use
from tests.support.data_flow import find_uses

SOURCES_BY_USE = {
    Use.HARMLESS: [
        "h.data",
        "print(get_number(h))",
        "print(h.data)",
        "print('h', h.data, w.data, sep=', ')",
        "print(h.data, 'on' if verbose else 'off')",
        "print(h.data if verbose else None)",
        "print(round(h.data * 100, 2), round(h, 2))",
        "print([p.data for p in ps])",
        "print([[p.data for p in row if p] for row in rows])",
        "print({name: p.data for name, p in pairs})",
        "print(*[p.data for p in ps])",
        "print(np.array([p.data for p in ps]).T)",
        "print('%.3f' % h.data)",
        "print(f'{h.data} {w.data:.3f} {w.data!r:>8} {h.data=}')",
        "print('{:.3f}'.format(h.data) + str(w.data))",
        "print(np.mean([p.data for p in ps]), h.data > 0)",
        "log.write(', '.join([str(p.data) for p in ps]))",
        "logger.info('loss %s', L.data)",
        "try:\n    run()\nexcept ValueError:\n    print(h.data)",
        "with context:\n    print(h.data)",
        "for p in ps:\n    p.data -= lr * p.grad",
        "w.data = w.data - lr * (w.grad + 0.1 * w.data)",
        "self.ws[i].data += -lr * g",
        "assert L.data == 25 and abs(h.data - 1) < 1e-9, h.data",
        "print('on' if h.data > 0 else 'off')\ny = 1",
        "print(['on' if p.data > 0 else 'off' for p in ps])",
        "print(names[np.argmax([p.data for p in ps])], max(h.data, 0))",
        "if h.data > 0:\n    print('on')",
        "if h.data > 0:\n    print('on')\n    print(1)\nelse:\n    print('off')\ny = 1",
        "for p in ps:\n    if p.data > 0:\n        print('on')",
        "for p in ps:\n    if p.data > 0:\n        print('on')\n    y = 1",
        "while go:\n    if not h.data:\n        print('off')\ny = 1",
        "plt.plot([p.data for p in ps])",
        "if h.data > 1:\n    print(1)\nelif flag:\n    print([p for p in ps if p])\ny = 1",
        "if h.data > 0 and flag:\n    print('on')\nif flag:\n    y = 1",
        "print(0 in [h.data], math.tanh(h.data), np.array([h.data])[:n].astype(int))",
    ],
    Use.STORED: [
        "losses.append(L.data)",
        "losses.append((step, round(L.data, 3)))",
        "losses[step] = L.data",
        "self.last = L.data",
        "before = L.data",
        "total += L.data\nprint(total / n)",
        "before = L.data\nassert after < before",
        "numbers = [p.data for p in ps]",
        "text = f'{h.data:.3f}'",
        "y = h * float(f'{h.data:.2f}')",
        "print(choose(h.data))",
        "print(d := h.data)\nchoose(d)",
        "a, b = [p.data for p in ps]",
        "target.data = w.data",
        "numbers.extend(p.data for p in ps)",
        "losses.append(L.data)\nfor i, loss in enumerate(losses):\n    print(i, loss)",
        "losses.append(L.data)\nlast = losses[-1]",
        "ws[0].data = ws[1].data",
        "np.copyto(numbers, h.data)",
        "np.add(1, h.data, out=numbers)",
    ],
    Use.CHOICE: [
        "y = losses[np.argmax([p.data for p in losses])]",
        "numbers.append(L.data)\ny = losses[np.argmax(numbers)]",
        "log.numbers[i] = L.data\ny = losses[np.argmax(log.numbers)]",
        "_, y = max([(p.data, p) for p in losses])",
        "y = np.where(h.data > 0, h, 0)",
        "if flag if h.data > 0 else not flag:\n    y = 1",
        "if h.data > 0 and flag:\n    y = 1",
        "y = [h for h in hs if h.data > 0]",
        "y = [a if h.data > 0 else b for h in hs if flag]",
        "y = {k: h for k, h in pairs if h.data > 0 if flag}",
        "if h.data > 0 and update():\n    print('on')",
        "if h.data > 1:\n    print(1)\nelif flag:\n    y = 1",
        "y = h.data > 0 and h or w",
        "for _ in range(round(h.data)):\n    y = y * 2",
        "if h.data > 0:\n    print('on')\n    y = 1",
        "if h.data > 0:\n    print('on')\nelse:\n    y = 1",
        "if h.data > 0:\n    y = 1\nelse:\n    y = 2\nprint(y)",
        "if h.data > 0:\n    print(update())",
        "print(update() if h.data > 0 else None)",
        "print(y := 1 if h.data > 0 else 0)",
        "for p in ps:\n    if p.data > 0:\n        print('on')\n        break\ny = p",
        "for p in ps:\n    if p.data > 0:\n        print('on')\n        continue\n    y = p",
        "y = h if str(h.data).startswith('-') else 0",
        "y = h if h.data > 0 else 0",
        "y = h if h.data else 0",
        "y = h.data and h",
        "y = h if round(h) else 0",
        "d = h.data\ny = h if d > 0 else 0",
        "d = h.data\ne = -d\nif e > 0:\n    y = h",
        "y = h if (d := h.data) > 0 else 0",
        "while True:\n    if last > 1:\n        break\n    last = h.data",
        "y = max(h.data, 0)",
        "y = max([p.data for p in ps])",
        "y = choose(0 if flag else h.data)",
        "y = choose(h.data if flag else 0)",
        "y = choose(x=h.data)",
        "y = h.data.is_integer()",
        "assert flag\ny = h if h.data > 0 else 0",
        "try:\n    y = h if h.data > 0 else 0\nexcept AssertionError:\n    pass",
        "match h.data:\n    case 0:\n        y = 1",
    ],
}


@pytest.mark.parametrize(
    ("source", "expected"),
    [(source, use) for use, sources in SOURCES_BY_USE.items() for source in sources],
)
def test_use_in_a_script(source, expected):
    assert find_uses(compile(source, "<test>", "exec")) == {expected}


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("print(text)", Use.HARMLESS),
        ("y = float(text) * h", Use.STORED),
        ("class Model:\n    def get_scale(self):\n        return float(text)", Use.STORED),
    ],
)
def test_global_variable_of_a_whole_program_is_followed(rest, expected):
    code = compile(f"text = str(h.data)\n{rest}\nexplain(y)", "<test>", "exec")
    assert find_uses(code, is_script=True) == {expected}


def test_echo_in_the_repl_is_harmless():
    assert find_uses(compile("h.data", "<test>", "single")) == {Use.HARMLESS}


def test_local_variable_is_followed_to_its_uses():
    def print_number(h):
        number = h.data
        print(number)

    def return_number(h):
        number = h.data
        return number

    def capture_number(h):
        number = h.data
        return lambda: number

    def select_loss(losses):
        return losses[int(losses[0].data > 0)]

    def return_early(h):
        if h.data > 0:
            print("on")
            return
        h.label = "off"

    assert find_uses(select_loss.__code__) == {Use.SELECTION_RETURNED}
    assert find_uses(return_early.__code__) == {Use.CHOICE}
    assert find_uses(print_number.__code__) == {Use.HARMLESS}
    assert find_uses(return_number.__code__) == {Use.RETURNED}
    assert find_uses(capture_number.__code__) == {Use.CHOICE}


def test_assertion_that_pytest_rewrites_is_harmless():
    def check_number(h):
        assert h.data == pytest.approx(2)

    assert find_uses(check_number.__code__) == {Use.HARMLESS}
