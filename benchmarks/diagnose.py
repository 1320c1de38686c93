"""The CPU time of `diagnose` on scikit-learn's digits, next to that of the `fit` before it."""

from time import process_time

from sklearn.datasets import load_digits

from nn import MLP, diagnose, fit

REPEAT_COUNT = 3
CASES = {  # the layer sizes and the learning rate
    "fits well": ([32, 10], 0.01),
    "fits well, wide": ([128, 10], 0.01),
    "rate too low": ([32, 10], 1e-5),
    "rate too high, deep": ([64, 32, 10], 0.5),
}


def main() -> None:
    X, y = load_digits(return_X_y=True)
    X = X / 16
    for name, (sizes, lr) in CASES.items():
        fit_seconds, diagnose_seconds = [], []
        for _ in range(REPEAT_COUNT):
            model = MLP(64, sizes, seed=0)
            start = process_time()
            history = fit(model, X, y, lr=lr, epochs=30, seed=0, progress=False)
            middle = process_time()
            report = diagnose(model, X, y, history=history)
            fit_seconds.append(middle - start)
            diagnose_seconds.append(process_time() - middle)
        seconds = min(diagnose_seconds)
        findings = [finding.name for finding in report.findings]
        print(f"{name:20} {seconds:5.2f} s, {seconds / min(fit_seconds):4.1f} × fit  {findings}")


if __name__ == "__main__":
    main()
