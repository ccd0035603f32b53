def is_member(days_left):
    return bool(days_left)
