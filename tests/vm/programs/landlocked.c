// SPDX-License-Identifier: GPL-2.0
/* Usage: landlocked FILE. Have Landlock refuse to open, move and delete FILE. */
#include <fcntl.h>
#include <linux/landlock.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "must.h"

int main(int argc, char **argv)
{
	struct landlock_ruleset_attr rules = {
		.handled_access_fs = LANDLOCK_ACCESS_FS_READ_FILE |
				     LANDLOCK_ACCESS_FS_WRITE_FILE |
				     LANDLOCK_ACCESS_FS_REMOVE_FILE,
	};
	int ruleset = MUST(
		syscall(SYS_landlock_create_ruleset, &rules, sizeof(rules), 0));

	EXPECT(argc == 2);
	MUST(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	MUST(syscall(SYS_landlock_restrict_self, ruleset, 0));

	REFUSED(open(argv[1], O_RDONLY), EACCES);
	REFUSED(open(argv[1], O_WRONLY | O_TRUNC), EACCES);
	REFUSED(rename(argv[1], "moved"), EACCES);
	REFUSED(unlink(argv[1]), EACCES);
	return 0;
}
