"""Model-written answers to `win_rate_interval`."""


# %% right: the formula, in plain Python
def win_rate_interval(results):
    n = len(results)
    mean = sum(results) / n
    s = (sum((x - mean) ** 2 for x in results) / (n - 1)) ** 0.5
    return (mean - 1.96 * s / n**0.5, mean + 1.96 * s / n**0.5)


# %% right: the statistics module, and a list
import statistics


def win_rate_interval(results):
    error = statistics.stdev(results) / len(results) ** 0.5
    return [statistics.mean(results) + z * error for z in (-1.96, 1.96)]


# %% right: an array
def win_rate_interval(xs):
    xs = np.array(xs)
    return xs.mean() + np.array([-1.96, 1.96]) * np.sqrt(xs.var(ddof=1) / xs.size)


# %% wrong: leaves out ddof
# hint: pass `ddof=1`
# score: 1
def win_rate_interval(results):
    margin = 1.96 * np.std(results) / np.sqrt(len(results))
    return np.mean(results) - margin, np.mean(results) + margin


# %% wrong: takes the standard deviation for the standard error
# hint: how far single results vary
# score: 0
def win_rate_interval(results):
    margin = 1.96 * np.std(results, ddof=1)
    return np.mean(results) - margin, np.mean(results) + margin


# %% wrong: two standard errors
# hint: not 2
def win_rate_interval(results):
    margin = 2 * np.std(results, ddof=1) / len(results) ** 0.5
    return np.mean(results) - margin, np.mean(results) + margin


# %% wrong: divides by n
# hint: over the root of the number of results
def win_rate_interval(results):
    margin = 1.96 * np.std(results, ddof=1) / len(results)
    return np.mean(results) - margin, np.mean(results) + margin


# %% wrong: rounds the ends
# hint: Do not round
# score: 1
def win_rate_interval(results):
    margin = 1.96 * np.std(results, ddof=1) / len(results) ** 0.5
    return round(np.mean(results) - margin, 2), round(np.mean(results) + margin, 2)
