// SPDX-License-Identifier: GPL-2.0
/* Opens /dev/provcap, maps its ring, and wraps each of its ioctls. */
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device.h"
#include "host.h"

#define BOOT_ID_FILE "/proc/sys/kernel/random/boot_id"

/* Issues one ioctl. After a failure, errno is still as the ioctl set it. */
static bool request(struct provcap_device *device, unsigned long command,
		    struct provcap_request *argument, size_t size,
		    GError **error)
{
	argument->size = size;
	if (ioctl(device->fd, command, argument) == 0)
		return true;
	if (errno == ENOTTY || errno == E2BIG)
		return provcap_fail(
			error,
			"the loaded module is older than this program: reload it with 'rmmod provcap; modprobe provcap'");
	return provcap_fail(error, "the module refused a request: %m");
}

static bool explain_open_failure(GError **error)
{
	switch (errno) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		if (provcap_host_has_module())
			return provcap_fail(
				error,
				"the module is loaded but " PROVCAP_DEVICE
				" is not here: run on the host, or pass the device into this container");
		return provcap_fail_not_loaded(error);
	case EACCES:
	case EPERM:
		return provcap_fail(
			error,
			"no permission to open " PROVCAP_DEVICE
			": run as root on the host (it needs CAP_SYS_ADMIN)");
	default:
		return provcap_fail(error,
				    "cannot open " PROVCAP_DEVICE ": %m");
	}
}

static bool find_origin(struct provcap_device *device, GError **error)
{
	struct provcap_origin *origin = &device->origin;
	g_autofree char *boot_id = NULL;
	size_t length;

	if (!g_file_get_contents(BOOT_ID_FILE, &boot_id, &length, error))
		return false;
	if (sodium_hex2bin(origin->boot_id, sizeof(origin->boot_id), boot_id,
			   length, "-\n", NULL, NULL))
		return provcap_fail(error, BOOT_ID_FILE " holds no boot id");

	origin->load_id = device->layout.load_id;
	randombytes_buf(&origin->reader_id, sizeof(origin->reader_id));
	g_strlcpy(origin->host, g_get_host_name(), sizeof(origin->host));
	return true;
}

static bool connect_device(struct provcap_device *device, GError **error)
{
	struct provcap_layout *layout = &device->layout;
	void *map;

	device->fd = open(PROVCAP_DEVICE, O_RDONLY | O_CLOEXEC);
	if (device->fd < 0)
		return explain_open_failure(error);
	if (!request(device, PROVCAP_IOC_LAYOUT, &layout->request,
		     sizeof(*layout), error))
		return false;

	map = mmap(NULL, layout->map_size, PROT_READ, MAP_SHARED, device->fd,
		   0);
	if (map == MAP_FAILED)
		return provcap_fail(error, "cannot map the ring: %m");
	device->map = map;
	provcap_ring_locate(&device->ring, map, layout);
	provcap_reader_start(&device->reader, &device->ring, 0);
	return find_origin(device, error);
}

struct provcap_device *provcap_device_open(GError **error)
{
	struct provcap_device *device = g_new0(struct provcap_device, 1);

	if (connect_device(device, error))
		return device;
	provcap_device_close(device);
	return NULL;
}

void provcap_device_close(struct provcap_device *device)
{
	if (!device)
		return;
	if (device->map)
		munmap(device->map, device->layout.map_size);
	if (device->fd >= 0)
		close(device->fd);
	g_free(device);
}

bool provcap_device_status(struct provcap_device *device,
			   struct provcap_status *status, GError **error)
{
	memset(status, 0, sizeof(*status));
	return request(device, PROVCAP_IOC_STATUS, &status->request,
		       sizeof(*status), error);
}

bool provcap_device_set_policy(struct provcap_device *device, GBytes *rules,
			       GError **error)
{
	struct provcap_policy policy = {
		.rules = (uintptr_t)g_bytes_get_data(rules, NULL),
		.rules_size = g_bytes_get_size(rules),
	};
	g_autoptr(GError) refusal = NULL;

	if (request(device, PROVCAP_IOC_SET_POLICY, &policy.request,
		    sizeof(policy), &refusal))
		return true;
	if (errno == EROFS)
		g_set_error(
			error, PROVCAP_ERROR, PROVCAP_ERROR_LOCKED,
			"another policy is locked until reboot: 'provcap policy show' prints it");
	else if (*policy.refusal)
		(void)provcap_fail(error, "the module refused the policy: %s",
				   policy.refusal);
	else
		g_propagate_error(error, g_steal_pointer(&refusal));
	return false;
}

GBytes *provcap_device_get_policy(struct provcap_device *device, GError **error)
{
	g_autofree void *rules = g_malloc(PROVCAP_RULES_SIZE_MAX);
	struct provcap_policy policy = { .rules = (uintptr_t)rules,
					 .rules_size = PROVCAP_RULES_SIZE_MAX };

	if (!request(device, PROVCAP_IOC_GET_POLICY, &policy.request,
		     sizeof(policy), error))
		return NULL;
	return g_bytes_new(rules, policy.rules_size);
}

bool provcap_device_lock_policy(struct provcap_device *device, GError **error)
{
	struct provcap_request lock = { 0 };

	return request(device, PROVCAP_IOC_LOCK_POLICY, &lock, sizeof(lock),
		       error);
}

bool provcap_device_advance(struct provcap_device *device, GError **error)
{
	device->advanced = (struct provcap_cursor){
		.position = device->reader.position,
		.seq = device->reader.seq,
	};
	return request(device, PROVCAP_IOC_ADVANCE, &device->advanced.request,
		       sizeof(device->advanced), error);
}

bool provcap_device_report_stall(struct provcap_device *device, GError **error)
{
	device->advanced.request.flags = PROVCAP_ADVANCE_STALLED;
	return request(device, PROVCAP_IOC_ADVANCE, &device->advanced.request,
		       sizeof(device->advanced), error);
}

bool provcap_device_report_lost_journal(struct provcap_device *device,
					GError **error)
{
	struct provcap_cursor cursor = device->advanced;

	cursor.request.flags |= PROVCAP_ADVANCE_JOURNAL_LOST;
	return request(device, PROVCAP_IOC_ADVANCE, &cursor.request,
		       sizeof(cursor), error);
}

bool provcap_device_attach(struct provcap_device *device, GError **error)
{
	struct provcap_cursor cursor = { .request.flags =
						 PROVCAP_ATTACH_BURSTS };
	struct provcap_status status;
	GError *refusal = NULL;
	bool attached = request(device, PROVCAP_IOC_ATTACH, &cursor.request,
				sizeof(cursor), &refusal);

	/* The module of release 1 does not know the flag. */
	if (!attached && errno == EINVAL) {
		g_clear_error(&refusal);
		cursor.request.flags = 0;
		attached = request(device, PROVCAP_IOC_ATTACH, &cursor.request,
				   sizeof(cursor), &refusal);
	}
	if (attached) {
		provcap_reader_start(&device->reader, &device->ring,
				     cursor.seq);
		device->advanced = cursor;
		return true;
	}
	if (errno != EBUSY || !provcap_device_status(device, &status, NULL)) {
		g_propagate_error(error, refusal);
		return false;
	}
	g_error_free(refusal);
	return provcap_fail(
		error,
		"another recorder (pid %u) is attached: stop it first, or watch with 'provcap tail'",
		status.recorder_pid);
}

bool provcap_device_restate(struct provcap_device *device, u32 *next_pid,
			    GError **error)
{
	struct provcap_restate restate = { .next_pid = *next_pid };

	if (!request(device, PROVCAP_IOC_RESTATE, &restate.request,
		     sizeof(restate), error))
		return false;
	*next_pid = restate.next_pid;
	return true;
}

bool provcap_device_take_program(struct provcap_device *device,
				 struct provcap_program *program)
{
	memset(program, 0, sizeof(*program));
	return request(device, PROVCAP_IOC_TAKE_PROGRAM, &program->request,
		       sizeof(*program), NULL);
}

bool provcap_device_detach(struct provcap_device *device, GError **error)
{
	struct provcap_request detach = { 0 };

	return request(device, PROVCAP_IOC_DETACH, &detach, sizeof(detach),
		       error);
}

bool provcap_device_next_enclave(struct provcap_device *device,
				 struct provcap_enclave_next *next,
				 GError **error)
{
	if (request(device, PROVCAP_IOC_NEXT_ENCLAVE, &next->request,
		    sizeof(*next), error))
		return true;
	if (errno == ENOENT)
		g_clear_error(error);
	return false;
}

bool provcap_device_read_enclave(struct provcap_device *device,
				 struct provcap_enclave_read *read,
				 GError **error)
{
	if (request(device, PROVCAP_IOC_READ_ENCLAVE, &read->request,
		    sizeof(*read), error))
		return true;
	if (read->outcome)
		g_clear_error(error);
	return read->outcome;
}
