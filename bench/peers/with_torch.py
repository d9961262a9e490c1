"""PyTorch: fused batched products, with the gradient written out and no autograd."""

import torch

from problem import SAMPLES, Array, Problem, Solver


def descent(problem: Problem) -> Solver:
    targets = torch.from_numpy(problem.targets)
    rate = problem.learning_rate

    @torch.inference_mode()
    def solve() -> Array:
        w1, w2 = torch.tensor(problem.weights["w1"]), torch.tensor(problem.weights["w2"])
        errors = [((targets - w2 @ w1) ** 2).sum(dim=(1, 2))]
        for _ in range(SAMPLES):
            for _ in range(problem.epochs_per_sample):
                miss = torch.baddbmm(targets, w2, w1, alpha=-1)
                moved = torch.baddbmm(w1, w2.mT, miss, alpha=rate)
                w2.baddbmm_(miss, w1.mT, alpha=rate)
                w1 = moved
            errors.append(((targets - w2 @ w1) ** 2).sum(dim=(1, 2)))
        result: Array = torch.stack(errors, dim=1).numpy()
        return result

    return solve
