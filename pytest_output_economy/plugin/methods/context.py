from .checking import CheckMethods


class ContextMethods(CheckMethods):
    pass
