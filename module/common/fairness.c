// SPDX-License-Identifier: GPL-2.0
/*
 * Accounts for each source's recent use of the ring, and decides whether a
 * record is admitted. fairness.h describes the policy.
 *
 * An account is packed into one word: a hash of the source that owns it, the
 * age at which it was last updated, and the number of cells used. It is updated
 * without a lock, so two CPUs may overwrite each other's additions. That only
 * delays the shedding.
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
	u64 requester;
	u64 use;
};

/*
 * The age is the clock by which accounts decay. It ticks each time that the
 * recorder has read a quarter of the ring, and each tick halves every account.
 */
static u64 age_now(const struct provcap_ring_request *demand)
{
	return demand->hold / (demand->ring_size / 4) & AGE_MASK;
}

static struct account find_account(struct provcap_fairness *fairness,
				   const struct provcap_ring_request *demand,
				   int source)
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
		.requester = key >> OWNER_SHIFT,
	};
}

static u64 own_use(const struct account *account)
{
	return account->owner == account->requester ? account->use : 0;
}

/*
 * Add the record's size to the account. Several sources may hash to one
 * account. A source that does not own it subtracts its size instead, and takes
 * the account over when nothing is left, so the heaviest source ends up as the
 * owner.
 */
static void charge(struct account *account,
		   const struct provcap_ring_request *demand)
{
	if (account->owner == account->requester) {
		account->use += demand->size;
	} else if (account->use > demand->size) {
		account->use -= demand->size;
	} else {
		account->owner = account->requester;
		account->use = demand->size;
	}
	WRITE_ONCE(*account->word,
		   account->owner << OWNER_SHIFT |
			   age_now(demand) << AGE_SHIFT |
			   (account->use < USE_MASK ? account->use : USE_MASK));
}

/*
 * Decide whether the record that @demand describes may be written. If so,
 * charge its sources and return true. If not, return false and set @cause.
 */
bool provcap_fairness_admit(struct provcap_fairness *fairness,
			    const struct provcap_ring_request *demand,
			    enum provcap_drop_cause *cause)
{
	u64 limit =
		demand->ring_size - demand->sampleable * demand->ring_size / 8;
	struct account accounts[PROVCAP_SOURCES];
	/*
	 * A process's use is also charged to its cgroup, and a cgroup's to its
	 * slice, but only up to this allowance, which doubles at each level.
	 */
	u64 allowance = demand->ring_size / 32;

	*cause = demand->sampleable ? PROVCAP_DROP_RESERVE : PROVCAP_DROP_RING;
	if (demand->unread + demand->size > limit)
		return false;

	*cause = PROVCAP_DROP_SHED;
	for (int source = 0; source < PROVCAP_SOURCES; source++) {
		accounts[source] = find_account(fairness, demand, source);
		if (demand->unread >= demand->ring_size / 2 &&
		    own_use(&accounts[source]) > (limit - demand->unread) / 2)
			return false;
	}

	for (int source = 0; source < PROVCAP_SOURCES; source++) {
		charge(&accounts[source], demand);
		if (own_use(&accounts[source]) > allowance)
			break;
		allowance *= 2;
	}
	return true;
}
