// SPDX-License-Identifier: GPL-2.0
/*
 * An account is one word: whose it is, when it was last used, and how much. Two
 * CPUs may overwrite each other's additions, which only delays the shedding.
 */
#include "fairness.h"
#include "flow_cache.h"

#define OWNER_SHIFT 40
#define AGE_SHIFT 24
#define AGE_MASK 0xffff
#define USE_MASK ((1U << AGE_SHIFT) - 1)

struct account {
	u64 *word;
	u64 owner;
	u64 claimant;
	u64 use;
};

/* Use is halved each time that the recorder has read a quarter of the ring. */
static u64 age_now(const struct provcap_demand *demand)
{
	return demand->hold / (demand->ring_size / 4) & AGE_MASK;
}

static struct account find(struct provcap_fairness *fairness,
			   const struct provcap_demand *demand, int source)
{
	u64 key = provcap_cache_mix(
		(2 * demand->sources[source] + demand->sampleable) ^
			fairness->secret,
		fairness->secret | 1);
	u64 *word =
		&fairness->accounts[source][key % PROVCAP_FAIRNESS_ACCOUNTS];
	u64 value = READ_ONCE(*word);
	u64 halvings = (age_now(demand) - (value >> AGE_SHIFT)) & AGE_MASK;

	return (struct account){
		.word = word,
		.owner = value >> OWNER_SHIFT,
		.use = halvings < AGE_SHIFT ? (value & USE_MASK) >> halvings :
					      0,
		.claimant = key >> OWNER_SHIFT,
	};
}

static u64 own_use(const struct account *account)
{
	return account->owner == account->claimant ? account->use : 0;
}

/* Of sources that share an account, the heaviest keeps it. */
static void charge(struct account *account, const struct provcap_demand *demand)
{
	if (account->owner == account->claimant) {
		account->use += demand->size;
	} else if (account->use > demand->size) {
		account->use -= demand->size;
	} else {
		account->owner = account->claimant;
		account->use = demand->size;
	}
	WRITE_ONCE(*account->word,
		   account->owner << OWNER_SHIFT |
			   age_now(demand) << AGE_SHIFT |
			   (account->use < USE_MASK ? account->use : USE_MASK));
}

/* If the record may be written, its sources are charged. If not, @cause says why. */
bool provcap_fairness_admit(struct provcap_fairness *fairness,
			    const struct provcap_demand *demand,
			    enum provcap_drop_cause *cause)
{
	u64 limit =
		demand->ring_size - demand->sampleable * demand->ring_size / 8;
	struct account accounts[PROVCAP_SOURCES];
	/* How much of a source's use counts against the one that it is part of. */
	u64 passed_on = demand->ring_size / 32;

	*cause = demand->sampleable ? PROVCAP_DROP_RESERVE : PROVCAP_DROP_RING;
	if (demand->unread + demand->size > limit)
		return false;

	*cause = PROVCAP_DROP_SHED;
	for (int source = 0; source < PROVCAP_SOURCES; source++) {
		accounts[source] = find(fairness, demand, source);
		if (demand->unread >= demand->ring_size / 2 &&
		    own_use(&accounts[source]) > (limit - demand->unread) / 2)
			return false;
	}

	for (int source = 0; source < PROVCAP_SOURCES; source++) {
		charge(&accounts[source], demand);
		if (own_use(&accounts[source]) > passed_on)
			break;
		passed_on *= 2;
	}
	return true;
}
