"""Run notebooks on this very Python, whatever other kernels are registered."""

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient


class OwnKernelManager(AsyncKernelManager):
    """Looks in no kernel folder, which leaves only the running interpreter's kernel."""

    def _kernel_spec_manager_default(self) -> KernelSpecManager:
        return KernelSpecManager(kernel_dirs=[])


class OwnKernelClient(NotebookClient):
    """A notebook runner whose kernel can import the knnlib that started it."""

    def create_kernel_manager(self) -> AsyncKernelManager:
        self.km = OwnKernelManager(kernel_name="python3", config=self.config)
        return self.km
