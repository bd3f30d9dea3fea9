/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Defines the ioctls of /dev/provcap and their arguments.
 *
 * Each argument starts with a struct provcap_request, in which the caller gives
 * the size of the argument as it was compiled. Later releases may append
 * members, so an ioctl's number does not encode a size. The module writes back
 * no more than @size bytes, and any members that it does not know stay zero.
 *
 * Members that the caller does not know are taken to be zero.
 *
 * EINVAL: @size is less than in any release, or a flag or value is not known.
 * E2BIG:  @size is above a page, or bytes that the module does not know are set.
 * EFAULT: the argument cannot be read or written.
 * EPERM:  the caller lacks CAP_SYS_ADMIN in the initial user namespace.
 */
#ifndef _UAPI_PROVCAP_IOCTL_H
#define _UAPI_PROVCAP_IOCTL_H

#include <linux/ioctl.h>
#include <linux/types.h>
#include <provcap/policy.h>
#include <provcap/record.h>

#define PROVCAP_DEVICE "/dev/provcap"

struct provcap_request {
	__u32 size;
	__u32 flags;
};

struct provcap_layout {
	struct provcap_request request;
	__u64 load_id; /* random, drawn at each load of the module */
	__u64 map_size;
	__u64 control_offset;
	__u64 commit_offset;
	__u64 data_offset;
	__u64 cells; /* a power of two */
};

enum provcap_recorder_state {
	/* The oldest records are overwritten. */
	PROVCAP_RECORDER_NONE = 0,
	/* Unread records are kept, and a full ring drops new ones. */
	PROVCAP_RECORDER_ATTACHED = 1,
	/* The recorder left without detaching. Unread records are still kept. */
	PROVCAP_RECORDER_DEAD = 2,
};

enum provcap_drop_cause {
	/* The ring had no room. */
	PROVCAP_DROP_RING = 0,
	/* A table of operations in progress had no room. */
	PROVCAP_DROP_TABLE = 1,
	/* The kernel skipped a return probe. */
	PROVCAP_DROP_PROBE = 2,
	/* The ring was half full, and this process or cgroup was flooding it. */
	PROVCAP_DROP_SHED = 3,
	/* The space left is reserved for classes that cannot be sampled. */
	PROVCAP_DROP_RESERVE = 4,
};

#define PROVCAP_CLASS_SLOTS 16
#define PROVCAP_DROP_SLOTS 8

#define PROVCAP_STATUS_DEGRADED (1U << 0)
#define PROVCAP_STATUS_FLOW_CACHE (1U << 1)
/* Hooks did not fire in the latest self-test. */
#define PROVCAP_STATUS_BLIND (1U << 2)
#define PROVCAP_STATUS_POLICY_LOCKED (1U << 3)
/* The recorder cannot write, as on a full disk. */
#define PROVCAP_STATUS_STALLED (1U << 4)

#define PROVCAP_HEARTBEAT_SECONDS 5

struct provcap_status {
	struct provcap_request request;
	char version[32];
	char engine[16];
	__u64 load_id;
	__u32 state; /* PROVCAP_STATUS_* */
	__u32 recorder; /* enum provcap_recorder_state */
	__u32 recorder_pid;
	__u32 missing_site_count;
	__u64 ring_bytes;
	__u64 unread_bytes; /* that the recorder has yet to read */
	__u64 emitted;
	__u64 dropped[PROVCAP_CLASS_SLOTS][PROVCAP_DROP_SLOTS];
	char missing_sites[512]; /* as many names as fit, with spaces between */
	/*
	 * Events that the policy hid, and calls of hooks that returned early
	 * because of a cgroup rule.
	 */
	__u64 filtered;
	__u64 sampled; /* events that sampling left out */
	__u64 policy_generation; /* how often the policy has changed */
	__u32 policy_rules;
	__u32 reserved;
	/* Release 1 ends here. */
	__u64 journal_losses; /* see PROVCAP_ADVANCE_JOURNAL_LOST */
};

/*
 * The recorder sets this flag in PROVCAP_IOC_ADVANCE to say that it cannot
 * write. The state lasts until its next PROVCAP_IOC_ADVANCE.
 */
#define PROVCAP_ADVANCE_STALLED (1U << 0)
/*
 * The recorder sets this flag once, when it finds that its journal was removed,
 * moved or replaced. The module counts that, and is degraded for a minute.
 */
#define PROVCAP_ADVANCE_JOURNAL_LOST (1U << 1)

/*
 * The recorder sets this flag in PROVCAP_IOC_ATTACH if its journal can be read with
 * PROVCAP_FIELD_BURST in mind. Only then does the module record bursts.
 */
#define PROVCAP_ATTACH_BURSTS (1U << 0)

struct provcap_cursor {
	struct provcap_request request;
	__u64 position;
	__u64 seq; /* of the first record that is not yet read */
};

struct provcap_restate {
	struct provcap_request request;
	__u32 next_pid;
	__u32 reserved;
};

/* A version of a program, and the first process that was seen to run it. */
struct provcap_program {
	struct provcap_request request;
	struct provcap_process process;
	struct provcap_node node;
	__s64 size;
	__s64 changed; /* its status change time, in nanoseconds since 1970 */
	__s64 modified; /* its modification time */
	__s32 fd; /* open for reading, or a negative error number */
	__u32 reserved;
};

struct provcap_policy {
	struct provcap_request request;
	__u64 rules; /* a pointer: see <provcap/policy.h> */
	__u32 rules_size;
	/* Out: where in the rules, and why, a policy was refused. */
	__u32 refused_offset;
	char refusal[192];
};

#define PROVCAP_IOC_MAGIC 0xBE

/* struct provcap_layout, out. */
#define PROVCAP_IOC_LAYOUT _IO(PROVCAP_IOC_MAGIC, 1)
/* struct provcap_status, out. */
#define PROVCAP_IOC_STATUS _IO(PROVCAP_IOC_MAGIC, 2)
/*
 * struct provcap_cursor, out. Makes this open file the recorder, or fails with
 * EBUSY. Returns the position of the oldest record in the ring, and the
 * sequence number at which the previous recorder stopped.
 */
#define PROVCAP_IOC_ATTACH _IO(PROVCAP_IOC_MAGIC, 3)
/*
 * struct provcap_cursor, in: how far this file has read. poll() then waits for
 * something newer. From the recorder, it also frees the ring up to there.
 */
#define PROVCAP_IOC_ADVANCE _IO(PROVCAP_IOC_MAGIC, 4)
/* struct provcap_request. Ends recording; EACCES if this is not the recorder. */
#define PROVCAP_IOC_DETACH _IO(PROVCAP_IOC_MAGIC, 5)
/*
 * struct provcap_restate, in and out; EACCES if this is not the recorder.
 * Writes records to the ring that describe the processes that are already
 * running, from @next_pid on, and stops when the ring is a quarter full. Start
 * with @next_pid zero, then read the ring and repeat the call until @next_pid
 * comes back as zero.
 */
#define PROVCAP_IOC_RESTATE _IO(PROVCAP_IOC_MAGIC, 6)
/*
 * struct provcap_program, out; EACCES if this is not the recorder. When the
 * module sees a version of a program run for the first time, it holds the file
 * for a few seconds, so that the recorder can hash it even if it is deleted.
 * This ioctl hands over one such file, or fails with ENOENT if there is none.
 * The descriptor supports read(), lseek() and fstat(), and keeps no filesystem
 * busy. They fail with ESTALE if the module has had to let go of the content.
 */
#define PROVCAP_IOC_TAKE_PROGRAM _IO(PROVCAP_IOC_MAGIC, 7)
/*
 * struct provcap_policy, in. Replaces the whole policy, or changes nothing: EINVAL
 * for a bad rule, E2BIG past a limit, and EROFS if another policy is locked.
 */
#define PROVCAP_IOC_SET_POLICY _IO(PROVCAP_IOC_MAGIC, 8)
/*
 * struct provcap_policy, in and out. Copies the rules into the buffer @rules of
 * @rules_size bytes, and sets @rules_size to their size. If the buffer is too
 * small, @rules_size is still set, and the ioctl fails with ENOSPC.
 */
#define PROVCAP_IOC_GET_POLICY _IO(PROVCAP_IOC_MAGIC, 9)
/*
 * struct provcap_request. Until the next reboot, the policy cannot be changed
 * and the module cannot be unloaded.
 */
#define PROVCAP_IOC_LOCK_POLICY _IO(PROVCAP_IOC_MAGIC, 10)

#endif
