from .checking import CheckMethods


class WorkflowMethods(CheckMethods):
    pass
