def split_bill(cents: int, people: int) -> list[int]:
    # The planted bug: the remainder is lost.
    return [cents // people] * people
