// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: swap-policies COUNT [EVENT]. Alternates two policies that hide only what
 * is under /hidden or /secret. The second also disables the event of that number.
 */
#include <fcntl.h>
#include <provcap/ioctl.h>
#include <sys/ioctl.h>

#include "must.h"

struct rules {
	struct provcap_rule path;
	char text[PROVCAP_ALIGN];
	struct provcap_rule other;
};

int main(int argc, char **argv)
{
	int fd = MUST(open(PROVCAP_DEVICE, O_RDONLY));
	struct rules both[] = {
		{ { .kind = PROVCAP_RULE_EXCLUDE_PATH, .size = 7 },
		  "/hidden",
		  { .kind = PROVCAP_RULE_EXCLUDE_UID, .number = 998 } },
		{ { .kind = PROVCAP_RULE_EXCLUDE_PATH, .size = 7 },
		  "/secret",
		  { .kind = PROVCAP_RULE_NO_FLOW_CACHE } },
	};

	EXPECT(argc >= 2);
	if (argc > 2)
		both[1].other = (struct provcap_rule){
			.kind = PROVCAP_RULE_DISABLE,
			.subject = strtol(argv[2], NULL, 10),
		};
	for (long left = strtol(argv[1], NULL, 10); left; left--) {
		struct provcap_policy policy = {
			.request.size = sizeof(policy),
			.rules = (unsigned long)&both[left % 2],
			.rules_size = sizeof(*both),
		};

		MUST(ioctl(fd, PROVCAP_IOC_SET_POLICY, &policy));
	}
	return 0;
}
