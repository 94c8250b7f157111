"""One exception for each kind of failure. Its message names the thing, the cause and the way out."""


class Error(Exception):
    """Any failure of pixfuse."""


class PipelineError(Error, ValueError):
    """Bad pipeline text, arguments or params, or an op that does not suit its image."""


class ViewError(Error, ValueError):
    """An array that is no image, or that does not fit the pipeline."""


class FileError(Error, OSError):
    """A file that cannot be read, decoded or written."""


class DeviceError(Error, RuntimeError):
    """A GPU that is missing, unusable or has failed."""


class OutOfMemoryError(Error, MemoryError):
    """Too little host or GPU memory. pixfuse stays usable."""


class RunError(Error, RuntimeError):
    """A pixel has used up `max_steps`."""
