from .checking import CheckMethods


class ContractMethods(CheckMethods):
    pass
