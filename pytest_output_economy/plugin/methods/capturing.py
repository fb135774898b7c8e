from .checking import CheckMethods


class CaptureMethods(CheckMethods):
    pass
