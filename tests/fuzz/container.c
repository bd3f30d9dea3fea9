// SPDX-License-Identifier: GPL-2.0
/*
 * Fuzzes the recognition of containers and the parsing of their metadata. The
 * input's first line is the path of a cgroup, and the rest is the content of
 * every metadata file that is opened.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "recorder/enrich/cgroup_name.h"
#include "recorder/enrich/identify.h"

static const char *content;
static size_t content_size;

/* The linker sends each open() of the library here. */
int open_content(const char *path, int flags, ...) __asm__("__wrap_open");

int open_content(const char *path, int flags, ...)
{
	int fd = memfd_create("metadata", 0);

	g_assert_true(pwrite(fd, content, content_size, 0) >= 0);
	return fd;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const uint8_t *end = memchr(bytes, '\n', size) ?: bytes + size;
	g_autofree char *path = g_strndup((const char *)bytes, end - bytes);
	struct provcap_identifier identifier = { 0 };
	struct provcap_container *container, *inner;

	content = (const char *)end;
	content_size = bytes + size - end;
	container = provcap_identify(&identifier, path);
	g_assert_false(container && provcap_container_is_nested(container));
	for (; container; container = inner) {
		const char *id = container->details[PROVCAP_CONTAINER_ID];

		g_assert_true(g_str_has_prefix(path, container->cgroup));
		inner = provcap_container_inside(container, path);
		g_assert_true(!inner || provcap_container_is_called(inner, id));
		provcap_container_unref(container);
	}
	return 0;
}
