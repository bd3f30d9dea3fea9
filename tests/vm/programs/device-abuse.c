// SPDX-License-Identifier: GPL-2.0
/* Uses the device through the public headers alone, rightly and wrongly. */
#include <fcntl.h>
#include <poll.h>
#include <provcap/enclave.h>
#include <provcap/record.h>
#include <provcap/ring.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "must.h"

#define PAGE 4096
#define QUIET_TRIES 100
#define SIZED(type)                                 \
	{                                           \
		.request.size = sizeof(struct type) \
	}

/* Each request, with the least size that it accepts. */
static const struct {
	unsigned long number;
	__u32 size;
} requests[] = {
	{ PROVCAP_IOC_LAYOUT, sizeof(struct provcap_layout) },
	{ PROVCAP_IOC_STATUS, offsetof(struct provcap_status, journal_losses) },
	{ PROVCAP_IOC_ATTACH, sizeof(struct provcap_cursor) },
	{ PROVCAP_IOC_ADVANCE, sizeof(struct provcap_cursor) },
	{ PROVCAP_IOC_RESTATE, sizeof(struct provcap_restate) },
	{ PROVCAP_IOC_TAKE_PROGRAM, sizeof(struct provcap_program) },
	{ PROVCAP_IOC_DETACH, sizeof(struct provcap_request) },
	{ PROVCAP_IOC_SET_POLICY, sizeof(struct provcap_policy) },
	{ PROVCAP_IOC_GET_POLICY, sizeof(struct provcap_policy) },
	{ PROVCAP_IOC_LOCK_POLICY, sizeof(struct provcap_request) },
	{ PROVCAP_IOC_NEXT_ENCLAVE, sizeof(struct provcap_enclave_next) },
	{ PROVCAP_IOC_READ_ENCLAVE, sizeof(struct provcap_enclave_read) },
};

#define REQUEST_COUNT (sizeof(requests) / sizeof(requests[0]))

/* With @set, the last byte of the argument is not zero. */
static int send_request(int fd, size_t index, __u32 size, __u32 flags, int set)
{
	static __u64 words[2UL * PAGE / sizeof(__u64)];

	memset(words, 0, sizeof(words));
	((char *)words)[size ? size - 1 : 0] = (char)set;
	memcpy(words, &(struct provcap_request){ size, flags },
	       sizeof(struct provcap_request));
	return ioctl(fd, requests[index].number, words);
}

/* In the table's order each request succeeds, given a well-formed argument. */
static void check_arguments(int fd)
{
	for (size_t i = 0; i < REQUEST_COUNT; i++) {
		__u32 size = requests[i].size;

		REFUSED(send_request(fd, i, 0, 0, 0), EINVAL);
		REFUSED(send_request(fd, i, size - 1, 0, 0), EINVAL);
		REFUSED(send_request(fd, i, size, 1U << 31, 0), EINVAL);
		REFUSED(send_request(fd, i, size + 64, 0, 1), E2BIG);
		REFUSED(send_request(fd, i, PAGE + 8, 0, 0), E2BIG);
		REFUSED(ioctl(fd, requests[i].number, NULL), EFAULT);
		REFUSED(ioctl(fd, requests[i].number, -(long)PAGE), EFAULT);
		if (requests[i].number == PROVCAP_IOC_READ_ENCLAVE)
			REFUSED(send_request(fd, i, size + 8, 0, 0), EINVAL);
		else if (requests[i].number == PROVCAP_IOC_NEXT_ENCLAVE)
			REFUSED(send_request(fd, i, size + 8, 0, 0), ENOENT);
		else if (requests[i].number != PROVCAP_IOC_LOCK_POLICY)
			MUST(send_request(fd, i, size + 8, 0, 0));
	}
	REFUSED(ioctl(fd, _IO(PROVCAP_IOC_MAGIC, 0), NULL), ENOTTY);
	REFUSED(ioctl(fd, _IO(PROVCAP_IOC_MAGIC, 200), NULL), ENOTTY);
}

static void check_roles(int fd)
{
	int other = MUST(open(PROVCAP_DEVICE, O_RDONLY));
	struct provcap_cursor cursor = SIZED(provcap_cursor);
	struct provcap_restate restate = SIZED(provcap_restate);
	struct provcap_program program = SIZED(provcap_program);
	struct provcap_request detach = { sizeof(detach), 0 };

	MUST(ioctl(fd, PROVCAP_IOC_ATTACH, &cursor));
	REFUSED(ioctl(other, PROVCAP_IOC_ATTACH, &cursor), EBUSY);
	REFUSED(ioctl(other, PROVCAP_IOC_RESTATE, &restate), EACCES);
	REFUSED(ioctl(other, PROVCAP_IOC_TAKE_PROGRAM, &program), EACCES);
	REFUSED(ioctl(other, PROVCAP_IOC_DETACH, &detach), EACCES);
	cursor.position = -1ULL;
	REFUSED(ioctl(fd, PROVCAP_IOC_ADVANCE, &cursor), EINVAL);
	MUST(ioctl(fd, PROVCAP_IOC_DETACH, &detach));
	close(other);
}

static int pass_rules(int fd, unsigned long number, const void *rules,
		      __u32 size, struct provcap_policy *policy)
{
	*policy = (struct provcap_policy)SIZED(provcap_policy);
	policy->rules = (unsigned long)rules;
	policy->rules_size = size;
	return ioctl(fd, number, policy);
}

static void check_rules(int fd)
{
	const unsigned long set = PROVCAP_IOC_SET_POLICY,
			    get = PROVCAP_IOC_GET_POLICY;
	static struct provcap_rule rules[PROVCAP_RULES_MAX + 1];
	const __u32 one = sizeof(*rules);
	struct provcap_policy policy;
	struct provcap_rule back[2];

	for (__u32 i = 0; i <= PROVCAP_RULES_MAX; i++)
		rules[i] =
			(struct provcap_rule){ .kind = PROVCAP_RULE_EXCLUDE_UID,
					       .number = 1000 + i };
	MUST(pass_rules(fd, set, rules, sizeof(rules) - one, &policy));
	MUST(pass_rules(fd, set, rules, 2 * one, &policy));

	REFUSED(pass_rules(fd, set, rules, sizeof(rules), &policy), E2BIG);
	EXPECT(strstr(policy.refusal, "16384 rules"));
	REFUSED(pass_rules(fd, set, rules, -1U, &policy), E2BIG);
	REFUSED(pass_rules(fd, set, rules, one + 1, &policy), EINVAL);
	REFUSED(pass_rules(fd, set, NULL, one, &policy), EFAULT);
	REFUSED(pass_rules(fd, set, (void *)-PAGE, one, &policy), EFAULT);
	rules[2].kind = 999;
	REFUSED(pass_rules(fd, set, rules, 3 * one, &policy), EINVAL);
	EXPECT(policy.refused_offset == 2 * one);

	REFUSED(pass_rules(fd, get, back, one, &policy), ENOSPC);
	EXPECT(policy.rules_size == 2 * one);
	REFUSED(pass_rules(fd, get, NULL, 2 * one, &policy), EFAULT);
	MUST(pass_rules(fd, get, back, 2 * one, &policy));
	EXPECT(memcmp(back, rules, sizeof(back)) == 0);
	MUST(pass_rules(fd, set, NULL, 0, &policy));
}

static void catch_up(int fd, const struct provcap_ring_control *control,
		     struct provcap_cursor *cursor)
{
	__u64 head = __atomic_load_n(&control->head, __ATOMIC_ACQUIRE);

	cursor->position = PROVCAP_HEAD_POSITION(head);
	cursor->seq = PROVCAP_HEAD_SEQ(head);
	MUST(ioctl(fd, PROVCAP_IOC_ADVANCE, cursor));
}

static __u32 records_after(const struct provcap_ring_control *control,
			   const struct provcap_cursor *cursor)
{
	__u64 head = __atomic_load_n(&control->head, __ATOMIC_ACQUIRE);

	return PROVCAP_HEAD_SEQ(head) - (__u32)cursor->seq;
}

/*
 * When caught up, poll() waits, and then one lone event ends the wait. A
 * heartbeat or a kernel thread can make a record at any time. If one did, the
 * try shows nothing, and this returns false. A wait never ends without a record.
 */
static bool wait_for_lone_open(int fd,
			       const struct provcap_ring_control *control,
			       struct provcap_cursor *cursor)
{
	struct pollfd waiting = { .fd = fd, .events = POLLIN };
	int ready;

	catch_up(fd, control, cursor);
	ready = MUST(poll(&waiting, 1, 500));
	if (records_after(control, cursor))
		return false;
	EXPECT(!ready);

	close(MUST(open("/", O_RDONLY)));
	EXPECT(poll(&waiting, 1, 60000) == 1);
	return records_after(control, cursor) == 1;
}

static void check_mapping(int fd)
{
	struct provcap_layout layout = SIZED(provcap_layout);
	const struct provcap_ring_control *control;
	struct provcap_cursor cursor = SIZED(provcap_cursor);
	const struct provcap_record *record;
	const __u64 *commits;
	__u64 cell;
	char *map;

	MUST(ioctl(fd, PROVCAP_IOC_LAYOUT, &layout));
	REFUSED(mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, fd, 0), EPERM);
	REFUSED(mmap(NULL, layout.map_size + PAGE, PROT_READ, MAP_SHARED, fd,
		     0),
		EINVAL);
	map = mmap(NULL, layout.map_size, PROT_READ, MAP_SHARED, fd, 0);
	EXPECT(map != MAP_FAILED);
	REFUSED(mprotect(map, PAGE, PROT_WRITE), EACCES);
	control = (void *)(map + layout.control_offset);
	commits = (void *)(map + layout.commit_offset);

	for (int tries = 1; !wait_for_lone_open(fd, control, &cursor); tries++)
		EXPECT(tries < QUIET_TRIES);

	cell = cursor.position % layout.cells;
	record = (void *)(map + layout.data_offset + cell * PROVCAP_CELL_SIZE);
	EXPECT(PROVCAP_COMMIT_POSITION(commits[cell]) == cursor.position);
	EXPECT(record->seq == cursor.seq &&
	       record->type == PROVCAP_EVENT_FILE_OPEN);
	EXPECT(record->process.pid == (__u32)getpid());
}

static void check_dropped_privilege(int fd)
{
	MUST(setuid(65534));
	for (size_t i = 0; i < REQUEST_COUNT; i++)
		REFUSED(send_request(fd, i, requests[i].size, 0, 0), EPERM);
}

int main(void)
{
	int fd = MUST(open(PROVCAP_DEVICE, O_RDWR));

	check_arguments(fd);
	check_roles(fd);
	check_mapping(fd);
	check_rules(fd);
	check_dropped_privilege(fd);
	return 0;
}
