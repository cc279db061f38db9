"""Sets JAX up for the verbs that compute."""

import gc
import logging
import os
import warnings
from dataclasses import dataclass

from morph.config.fields import Settings, setting
from morph.errors import UserError
from morph.extras import install_command

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Hardware(Settings):
    device: str = setting("auto", "Fail unless this kind is found.", choices=("auto", "cpu", "gpu", "tpu"))
    deterministic: bool = setting(False, "On a GPU, give the same bits for the same seed, more slowly.")
    coordinator: str | None = setting(None, "HOST:PORT of the first host, in a run on several.")
    hosts: int | None = setting(None, "Number of hosts; Slurm and TPU pods supply it.", minimum=1)
    host_index: int | None = setting(None, "This host's index, from 0; likewise.", minimum=0)


def start_jax(hardware: Hardware, *, quiet: bool = False) -> None:
    """Call once, before any other use of JAX."""
    if hardware.deterministic:
        os.environ["XLA_FLAGS"] = f"{os.environ.get('XLA_FLAGS', '')} --xla_gpu_deterministic_ops=true"
    import jax

    from morph import devices

    _cache_compilations()
    if hardware.device == "cpu":
        jax.config.update("jax_platforms", "cpu")
    if hardware.coordinator:
        jax.distributed.initialize(
            hardware.coordinator,
            hardware.hosts,
            hardware.host_index,
            coordinator_bind_address=hardware.coordinator,  # the default is every interface
        )
    if hardware.device not in ("auto", jax.default_backend()):
        extra = {"gpu": "cuda"}.get(hardware.device, hardware.device)
        raise UserError(f"JAX finds no {hardware.device.upper()} here; run {install_command(extra)}.")
    gc.freeze()  # or every full collection would walk all that JAX has imported
    gc.set_threshold(50_000)  # or a quarter of the time goes on looking for cycles among analyses
    if not quiet:
        log.info("Devices: %s.", devices.describe())


def _cache_compilations() -> None:
    import jax
    import platformdirs

    if not jax.config.jax_compilation_cache_dir:  # type: ignore[attr-defined]
        jax.config.update("jax_compilation_cache_dir", str(platformdirs.user_cache_path("morph") / "jax"))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.05)
    # A stale or unwritable cache costs time and changes nothing else.
    warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache")
