"""Model-written answers to `posterior`."""


# %% right: two loops
def posterior(prior, likelihood):
    result = {}
    for hypothesis in prior:
        result[hypothesis] = prior[hypothesis] * likelihood[hypothesis]
    evidence = sum(result.values())
    for hypothesis in result:
        result[hypothesis] /= evidence
    return result


# %% right: normalises the prior first, with arrays
def posterior(prior, likelihood):
    keys = list(likelihood)
    before = np.array([prior[key] for key in keys], dtype=float)
    joint = before / before.sum() * [likelihood[key] for key in keys]
    return dict(zip(keys, joint / joint.sum(), strict=True))


# %% right: the rule as it is written
def posterior(p, l_of):
    chance_of_evidence = sum(p[h] * l_of[h] for h in p)
    return {h: p[h] * l_of[h] / chance_of_evidence for h in sorted(p)}


# %% wrong: does not normalise
# hint: do not add up to 1
# score: 0
def posterior(prior, likelihood):
    return {key: prior[key] * likelihood[key] for key in prior}


# %% wrong: swaps the two conditionals
# hint: The two conditional probabilities differ
# score: 0
def posterior(prior, likelihood):
    return {key: value / sum(likelihood.values()) for key, value in likelihood.items()}


# %% wrong: divides by the total of the prior
# hint: do not add up to 1
def posterior(prior, likelihood):
    total = sum(prior.values())
    return {key: prior[key] * likelihood[key] / total for key in prior}


# %% wrong: pairs the values by position
# hint: different orders
# score: 1.5
def posterior(prior, likelihood):
    products = [p * q for p, q in zip(prior.values(), likelihood.values())]
    return {key: product / sum(products) for key, product in zip(prior, products)}


# %% wrong: overwrites the prior
# hint: changed an argument
# score: 1.5
def posterior(prior, likelihood):
    total = sum(prior[key] * likelihood[key] for key in prior)
    for key in prior:
        prior[key] *= likelihood[key] / total
    return prior


# %% wrong: drops what has become impossible
# hint: Keep every key
# score: 1.5
def posterior(prior, likelihood):
    products = {key: prior[key] * likelihood[key] for key in prior if prior[key] * likelihood[key] > 0}
    return {key: value / sum(products.values()) for key, value in products.items()}
