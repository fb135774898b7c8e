from .checking import CheckMethods


class BudgetMethods(CheckMethods):
    pass
