"""Checks a PyTorch training loop against the equations, and then one with a common mistake in it."""

import torch

import modeflow

LEARNING_RATE = 0.02
EPOCHS = 500


def train(targets: torch.Tensor, momentum: float) -> tuple[list[torch.Tensor], list[float]]:
    """Returns the starting weights, and the loss after 0, 1, 2, ... epochs."""
    items, features = targets.shape
    model = torch.nn.Sequential(
        torch.nn.Linear(items, 16, bias=False), torch.nn.Linear(16, features, bias=False)
    )
    for layer in model.parameters():
        torch.nn.init.normal_(layer, std=0.01)
    # Copies, since training changes the parameters in place.
    start = [layer.detach().clone() for layer in model.parameters()]

    optimiser = torch.optim.SGD(model.parameters(), lr=LEARNING_RATE, momentum=momentum)
    losses = []
    for _ in range(EPOCHS):
        optimiser.zero_grad()
        loss = 0.5 * (model(torch.eye(items)) - targets).square().sum()
        losses.append(loss.item())
        loss.backward()
        optimiser.step()
    return start, losses


def main() -> None:
    torch.manual_seed(1)
    targets = (torch.rand(8, 20) < 0.3).float()

    start, losses = train(targets, momentum=0)
    print(
        modeflow.assert_follows_theory(data=targets, weights=start, learning_rate=LEARNING_RATE, trace=losses)
    )

    epochs = torch.tensor([0, 50, 100, 200])
    theory = modeflow.predict(targets, start, LEARNING_RATE * epochs)
    print(f"\n{theory}")
    print("It is the limit of a small learning rate, so real steps lag a little behind it:")
    for epoch, predicted in zip(epochs.tolist(), theory.loss, strict=True):
        print(f"  epoch {epoch:3}: PyTorch {losses[epoch]:8.4f}, closed form {predicted:8.4f}")

    start, losses = train(targets, momentum=0.5)
    result = modeflow.check(data=targets, weights=start, learning_rate=LEARNING_RATE, trace=losses)
    print(f"\nWith momentum left on:\n{result}")


if __name__ == "__main__":
    main()
