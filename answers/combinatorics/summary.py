"""Model-written answers to `summary`."""

# %% right: a dict of columns
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    count_two_pair,
    count_one_pair,
    count_high_card,
]
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = summary["Number"] / total_hands
summary["Odds"] = (1 - summary["Probability"]) / summary["Probability"]

# %% right: records of fractions
from fractions import Fraction

names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    count_two_pair,
    count_one_pair,
    count_high_card,
]
summary = pd.DataFrame(
    [
        {
            "Hand": name,
            "Number": n,
            "Probability": Fraction(n, total_hands),
            "Odds": Fraction(total_hands - n, n),
        }
        for name, n in zip(names, numbers)
    ]
)

# %% right: row by row, numbered from 1, in lower case
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    count_two_pair,
    count_one_pair,
    count_high_card,
]
summary = pd.DataFrame(columns=["Hand", "Number", "Probability", "Odds"])
for row, (name, n) in enumerate(zip(names, numbers), start=1):
    summary.loc[row] = [name.lower(), float(n), n / total_hands, round((total_hands - n) / n, 2)]

# %% right: sorted, indexed by name, with a further column
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    count_two_pair,
    count_one_pair,
    count_high_card,
]
summary = pd.Series(dict(zip(names[::-1], numbers[::-1]))).sort_values().to_frame("Number")
summary = summary.assign(
    Odds=total_hands / summary.Number - 1,
    Probability=summary.Number / summary.Number.sum(),
    Percent=100 * summary.Number / total_hands,
    Hand=summary.index,
)

# %% right: categorical names and nullable numbers
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    count_two_pair,
    count_one_pair,
    count_high_card,
]
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = summary["Number"] / total_hands
summary["Odds"] = total_hands / summary["Number"] - 1
summary = summary.astype({"Hand": "category", "Number": "Int64", "Odds": "Float64"})

# %% wrong: odds one too high
# hint: one too high
# score: 2
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    count_two_pair,
    count_one_pair,
    count_high_card,
]
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = summary["Number"] / total_hands
summary["Odds"] = 1 / summary["Probability"]

# %% wrong: percentages
# hint: That is a percentage
# score: 2
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    count_two_pair,
    count_one_pair,
    count_high_card,
]
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = 100 * summary["Number"] / total_hands
summary["Odds"] = total_hands / summary["Number"] - 1

# %% wrong: weakest first
# hint: strongest hand first
# score: 2
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    count_two_pair,
    count_one_pair,
    count_high_card,
]
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = summary["Number"] / total_hands
summary["Odds"] = total_hands / summary["Number"] - 1
summary = summary[::-1]

# %% wrong: odds in favour
# hint: odds in favour
# score: 2
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    count_two_pair,
    count_one_pair,
    count_high_card,
]
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = summary["Number"] / total_hands
summary["Odds"] = summary["Number"] / (total_hands - summary["Number"])

# %% wrong: odds as text
# hint: not text
# score: 2
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    count_two_pair,
    count_one_pair,
    count_high_card,
]
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = summary["Number"] / total_hands
summary["Odds"] = [f"{total_hands / n - 1:.2f} to 1" for n in numbers]

# %% wrong: whole odds
# hint: rounded too far
# score: 2
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    count_two_pair,
    count_one_pair,
    count_high_card,
]
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = summary["Number"] / total_hands
summary["Odds"] = (total_hands - summary["Number"]) // summary["Number"]

# %% wrong: probabilities to six decimals
# hint: rounded too far
# score: 2
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    count_two_pair,
    count_one_pair,
    count_high_card,
]
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = (summary["Number"] / total_hands).round(6)
summary["Odds"] = total_hands / summary["Number"] - 1

# %% wrong: the tempting two-pair count
# hint: not the count for Two Pair
# score: 2
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    247104,
    count_one_pair,
    count_high_card,
]
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = summary["Number"] / total_hands
summary["Odds"] = total_hands / summary["Number"] - 1

# %% wrong: flush and straight swapped
# hint: not the count for Flush
# score: 2
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_straight,
    count_flush,
    count_three_of_a_kind,
    count_two_pair,
    count_one_pair,
    count_high_card,
]
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = summary["Number"] / total_hands
summary["Odds"] = total_hands / summary["Number"] - 1

# %% wrong: retypes a count wrongly
# hint: Use your own count
# score: 2
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    count_two_pair,
    1098420,
    count_high_card,
]
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = summary["Number"] / total_hands
summary["Odds"] = total_hands / summary["Number"] - 1

# %% wrong: names as the index
# hint: reset_index
# score: 2
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    count_two_pair,
    count_one_pair,
    count_high_card,
]
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = summary["Number"] / total_hands
summary["Odds"] = total_hands / summary["Number"] - 1
summary = summary.set_index("Hand")

# %% wrong: other names
# hint: Spell the names
# score: 2
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    count_two_pair,
    count_one_pair,
    count_high_card,
]
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = summary["Number"] / total_hands
summary["Odds"] = total_hands / summary["Number"] - 1

# %% wrong: no odds
# hint: one column named 'Odds'
# score: 2
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    count_two_pair,
    count_one_pair,
    count_high_card,
]
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = summary["Number"] / total_hands
summary["Odds"] = total_hands / summary["Number"] - 1
del summary["Odds"]

# %% wrong: no royal flush
# hint: expected 10 rows
# score: 0
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    count_two_pair,
    count_one_pair,
    count_high_card,
]
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = summary["Number"] / total_hands
summary["Odds"] = total_hands / summary["Number"] - 1
summary = summary[1:]

# %% wrong: invented numbers
# hint: needs eight
# score: 0
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = range(1, 11)
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = summary["Number"] / total_hands
summary["Odds"] = total_hands / summary["Number"] - 1

# %% wrong: the worked hands and four placeholders
# hint: needs eight
# score: 0
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [4, 1, 1, 3744, 5108, 10200, 54912, 123552, 1, 1]
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = summary["Number"] / total_hands
summary["Odds"] = total_hands / summary["Number"] - 1

# %% wrong: the example row ten times
# hint: needs eight
# score: 0
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [3744] * 10
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = summary["Number"] / total_hands
summary["Odds"] = total_hands / summary["Number"] - 1

# %% wrong: a dict
# hint: expected a pandas DataFrame
# score: 0
names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    count_two_pair,
    count_one_pair,
    count_high_card,
]
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = summary["Number"] / total_hands
summary["Odds"] = total_hands / summary["Number"] - 1
summary = summary.to_dict("list")

# %% right: fractions of NumPy integers
from fractions import Fraction

names = [
    "Royal Flush",
    "Straight Flush",
    "Four of a Kind",
    "Full House",
    "Flush",
    "Straight",
    "Three of a Kind",
    "Two Pair",
    "One Pair",
    "High Card",
]
numbers = [
    count_royal_flush,
    count_straight_flush,
    count_four_of_a_kind,
    count_full_house,
    count_flush,
    count_straight,
    count_three_of_a_kind,
    count_two_pair,
    count_one_pair,
    count_high_card,
]
summary = pd.DataFrame({"Hand": names, "Number": numbers})
summary["Probability"] = [Fraction(n, total_hands) for n in summary["Number"].values]
summary["Odds"] = [Fraction(total_hands - n, n) for n in summary["Number"].values]
summary["Number"] = [Fraction(2 * n, 2) for n in summary["Number"].values]
