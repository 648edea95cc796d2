"""The training loop: step, log, evaluate, keep the best, checkpoint."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

from quoth.training.batches import Plan
from quoth.training.checkpoints import changing_tensors, read_facts, save_tensors
from quoth.training.devices import Hardware
from quoth.training.heap import return_freed_memory
from quoth.training.learner import Learner
from quoth.training.logbook import Logbook
from quoth.training.monitor import Monitor
from quoth.training.recipe import Recipe
from quoth.training.run_folder import RunFolder
from quoth.training.schedules import Budget, rate_factor
from quoth.training.scoring import Judge, Judgement
from quoth.training.stepper import Stepper

STEPS_PER_ENTRY = 10
SECONDS_BETWEEN_TRIMS = 15


@dataclass
class Position:
    """How far a run has come."""

    step: int = 0
    examples: int = 0
    seconds: float = 0.0
    evaluations: int = 0
    unlogged_losses: list[float] = field(default_factory=list)
    before: dict[str, float] | None = None


@dataclass(kw_only=True)
class Loop:
    """Every process steps; only the first evaluates and writes."""

    recipe: Recipe
    learner: Learner
    plan: Plan
    judge: Judge
    hardware: Hardware
    folder: RunFolder
    monitor: Monitor
    identity: dict[str, Any]
    position: Position = field(default_factory=Position)
    best: Judgement | None = None
    """Of the best weights, if they were found since this process started."""

    def run(self) -> None:
        """Train until the budget is spent. After a signal, checkpoint and raise."""
        stepper = Stepper(self.learner, self.recipe, self.hardware)
        resumed = self.folder.state.exists()
        if resumed:
            self.position = Position(**stepper.restore(self.folder.state)["position"])
            self.monitor.note(f"resuming after step {self.position.step}")
        logbook = None
        if self.hardware.rank == 0:
            logbook = Logbook(self.folder.path, resumed_at=self.position.step if resumed else None)
            if self.recipe.continues and not resumed:
                self.position.before = self._evaluate(stepper, logbook)
        with _deferred_signals() as stop:
            self._train(stepper, logbook, stop)

    def _train(self, stepper: Stepper, logbook: Logbook | None, stop: threading.Event) -> None:
        recipe, at = self.recipe, self.position
        budget = Budget.of(recipe, self.plan.steps_per_epoch)
        began, saved, trimmed = time.monotonic() - at.seconds, at.seconds, -math.inf
        while at.evaluations < recipe.evaluations:
            items = self.plan.batch(at.step)
            # Taken at the middle of the step, so that neither the first nor the last is wasted.
            middle = budget.progress(at.step + 0.5, at.seconds)
            rate = recipe.learning_rate * rate_factor(recipe, at.step, middle)
            loss = stepper.step(items, at.step, rate)
            # All processes follow the first one's clock, and stop if any was told to.
            clock = time.monotonic() - began if logbook else 0.0
            at.seconds, stopping = self.hardware.sum(clock, stop.is_set())
            at.step, at.examples = at.step + 1, at.examples + len(items)
            progress = budget.progress(at.step, at.seconds)
            due = int(progress * recipe.evaluations) > at.evaluations
            at.evaluations = int(progress * recipe.evaluations)
            if due or at.seconds - trimmed >= SECONDS_BETWEEN_TRIMS:
                return_freed_memory()
                trimmed = at.seconds
            if logbook:
                self._report(logbook, loss, rate, progress, flush=due)
                if due:
                    self._evaluate(stepper, logbook)
                if due or stopping or at.seconds - saved >= 60 * recipe.checkpoint_minutes:
                    facts = {"position": asdict(at), "identity": self.identity}
                    stepper.save(self.folder.state, facts)
                    saved = at.seconds
            if stopping:
                self.hardware.wait_for_all()
                self.monitor.note(f"stopped after step {at.step}; continue with --resume")
                raise KeyboardInterrupt

    def _report(
        self, logbook: Logbook, loss: float, rate: float, progress: float, *, flush: bool
    ) -> None:
        at = self.position
        at.unlogged_losses.append(loss)
        self.monitor.step(
            progress=progress,
            loss=loss,
            rate=at.examples / at.seconds,
            seconds_left=at.seconds * (1 - progress) / progress,
        )
        if flush or at.step % STEPS_PER_ENTRY == 0:
            mean = sum(at.unlogged_losses) / len(at.unlogged_losses)
            logbook.write("train", at.step, {"loss": mean, "learning_rate": rate} | self._spent())
            at.unlogged_losses.clear()

    def _evaluate(self, stepper: Stepper, logbook: Logbook) -> dict[str, float]:
        step = self.position.step
        with stepper.average.applied():
            judgement = self.judge.judge()
            scores = judgement.scores
            is_best = not self.folder.best.exists() or self._beats_best(scores)
            if is_best:
                weights = changing_tensors(self.learner.network)
                save_tensors(self.folder.best, weights, {"step": step, "scores": scores})
                self.best = judgement
        logged = {key: scores[key] for key in ("loss", "exact", "f1", "AvNA")}
        logbook.write("dev", step, logged | self._spent())
        self.monitor.note(
            f"step {step}: dev loss {scores['loss']:.3f}, EM {scores['exact']:.2f}, "
            f"F1 {scores['f1']:.2f}, AvNA {scores['AvNA']:.2f}{' (best)' if is_best else ''}"
        )
        return scores

    def _beats_best(self, scores: dict[str, float]) -> bool:
        """By F1, and between equals, as when both always abstain, by loss."""
        best = read_facts(self.folder.best)["scores"]
        return (scores["f1"], -scores["loss"]) > (best["f1"], -best["loss"])

    def _spent(self) -> dict[str, float]:
        return {"examples": self.position.examples, "seconds": round(self.position.seconds, 1)}


@contextmanager
def _deferred_signals() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM only sets the event, so that the step can end. A second acts."""
    stop = threading.Event()
    in_main = threading.current_thread() is threading.main_thread()
    usual = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM) if in_main}

    def defer(number: int, _: object) -> None:
        stop.set()
        signal.signal(number, usual[signal.Signals(number)])

    for number in usual:
        signal.signal(number, defer)
    try:
        yield stop
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
