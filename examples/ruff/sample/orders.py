import os
import sys


def total(prices):
    count = len(prices)
    print(f"adding up", file=sys.stderr)
    return sum(price)
