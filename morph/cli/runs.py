"""Sets JAX up for the verbs that compute."""

import gc
import logging
import os
import re
from dataclasses import dataclass

from morph.config.fields import Settings, setting
from morph.errors import UserError
from morph.extras import install_command

_INSTALL = {
    "gpu": f'{install_command("cuda")}, or ".[cuda12]" if nvidia-smi shows CUDA 12',
    "tpu": install_command("tpu"),
}

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Hardware(Settings):
    device: str = setting("auto", "Fail unless this kind is found.", choices=("auto", "cpu", "gpu", "tpu"))
    deterministic: bool = setting(False, "On a GPU, give the same bits for the same seed, more slowly.")
    coordinator: str | None = setting(None, "HOST:PORT of the first host, in a run on several.")
    hosts: int | None = setting(None, "Number of hosts; Slurm and TPU pods supply it.", minimum=1)
    host_index: int | None = setting(None, "This host's index, from 0; likewise.", minimum=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.coordinator and not re.fullmatch(r".+:\d+", self.coordinator):
            raise UserError(f"--coordinator={self.coordinator} is not HOST:PORT, such as 10.0.0.1:8476.")
        if not self.coordinator and ((self.hosts or 1) > 1 or self.host_index):
            raise UserError("--hosts and --host_index need --coordinator=HOST:PORT, where the hosts meet.")


def start_jax(hardware: Hardware, *, quiet: bool = False) -> None:
    """Starts JAX on `hardware`, and logs the devices unless `quiet`. Call it before any other use of JAX."""
    if hardware.deterministic:
        os.environ["XLA_FLAGS"] = f"{os.environ.get('XLA_FLAGS', '')} --xla_gpu_deterministic_ops=true"
    import jax

    from morph import devices
    from morph.cli import compilation_cache

    compilation_cache.enable()
    if hardware.device == "cpu":
        jax.config.update("jax_platforms", "cpu")
    if hardware.coordinator:
        _join_hosts(hardware.coordinator, hardware.hosts, hardware.host_index)
    if hardware.device in _INSTALL and hardware.device != jax.default_backend():
        raise UserError(f"JAX finds no {hardware.device.upper()} here; run {_INSTALL[hardware.device]}.")
    gc.freeze()  # or every full collection would walk all that JAX has imported
    gc.set_threshold(250_000)  # more than a block of analyses takes, so none is searched for cycles
    if not quiet:
        log.info("Devices: %s.", devices.describe())


def _join_hosts(coordinator: str, hosts: int | None, index: int | None) -> None:
    import jax

    # Where JAX detects Slurm it gives each task one GPU, which suits only tasks that share a node.
    tasks = os.environ.get("SLURM_STEP_NUM_TASKS")
    detection = None
    if tasks and tasks == os.environ.get("SLURM_STEP_NUM_NODES"):
        detection, hosts = "deactivate", hosts or int(tasks)
        index = int(os.environ["SLURM_PROCID"]) if index is None else index
    try:
        jax.distributed.initialize(
            coordinator,
            hosts,
            index,
            cluster_detection_method=detection,
            coordinator_bind_address=coordinator,  # the default is every interface
        )
    except ValueError as error:
        raise UserError("--coordinator needs --hosts=N, and a --host_index from 0 to N-1.") from error
