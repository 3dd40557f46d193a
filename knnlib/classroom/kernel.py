"""Run notebooks on this very Python, whatever other kernels are registered."""

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient


class OwnKernelSpecs(KernelSpecManager):
    """Looks in no kernel folder, which leaves only the running interpreter's kernel."""

    def _kernel_dirs_default(self) -> list[str]:
        return []


class OwnKernelClient(NotebookClient):
    """A notebook runner whose kernel can import the knnlib that started it."""

    def create_kernel_manager(self) -> AsyncKernelManager:
        self.km = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=OwnKernelSpecs())
        return self.km
