/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Defines the binary form in which the ioctls take and return a policy. It is a
 * sequence of rules, in any order. An empty sequence is the default policy,
 * which records everything.
 *
 *   | struct provcap_rule | text | padding | struct provcap_rule | ...
 *
 * A member that a kind of rule does not use is zero, and so is padding.
 */
#ifndef _UAPI_PROVCAP_POLICY_H
#define _UAPI_PROVCAP_POLICY_H

#include <provcap/record.h>

#define PROVCAP_RULES_MAX 16384
#define PROVCAP_RULES_SIZE_MAX (4 << 20)
#define PROVCAP_RULE_COMPONENTS_MAX (1 << 18) /* in all paths together */

#define PROVCAP_SAMPLE_ALL 1000000
#define PROVCAP_ARGV_DEFAULT 4096
#define PROVCAP_ARGV_MAX 32768
#define PROVCAP_ENVIRONMENT_MAX 16384

/*
 * The comment on each kind says where a rule of that kind has its operands. A
 * path is "/", or one or more components of the form "/name", where no name is
 * "." or "..".
 */
enum provcap_rule_kind {
	PROVCAP_RULE_ALWAYS_INCLUDE_PATH = 1, /* the text */
	PROVCAP_RULE_EXCLUDE_PATH = 2, /* the text */
	PROVCAP_RULE_EXCLUDE_COMM = 3, /* the text, of 1 to 15 bytes */
	PROVCAP_RULE_EXCLUDE_UID = 4, /* @number */
	PROVCAP_RULE_INCLUDE_ONLY = 5, /* event type @subject, under the text */
	PROVCAP_RULE_DISABLE = 6, /* event type @subject */
	PROVCAP_RULE_INCLUDE_CGROUP = 7, /* the text, a path */
	PROVCAP_RULE_EXCLUDE_CGROUP = 8, /* the text, a path */
	PROVCAP_RULE_SAMPLE = 9, /* keep @number millionths of class @subject */
	PROVCAP_RULE_ARGV_MAX = 10, /* @number */
	PROVCAP_RULE_CAPTURE_ENV = 11,
	PROVCAP_RULE_NO_FLOW_CACHE = 12,
	PROVCAP_RULE_EXCLUDE_IN_ALL_MOUNTS = 13,
};

struct provcap_rule {
	__u16 kind;
	__u16 subject;
	__u32 number;
	__u32 size; /* of the text that follows, with no terminator or padding */
	__u32 reserved;
};

/* The distance from a rule with @size bytes of text to the next. */
#define PROVCAP_RULE_SPAN(size)        \
	(sizeof(struct provcap_rule) + \
	 ((__u64)(size) + PROVCAP_ALIGN - 1) / PROVCAP_ALIGN * PROVCAP_ALIGN)

#endif
