from .checking import CheckMethods


class SignalMethods(CheckMethods):
    pass
