from .checking import CheckMethods


class LeverMethods(CheckMethods):
    pass
