// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a container's name, image and pod from the files of Docker, containerd,
 * CRI-O, Podman and the kubelet. These files also hold secrets, so only the
 * keys that are named here are copied.
 */
#include <fcntl.h>
#include <jansson.h>
#include <sys/stat.h>
#include <unistd.h>

#include "metadata.h"

#define FILE_MAX (16 << 20)
#define BUNDLES "/containerd/io.containerd.runtime.v2.task"
#define STORAGE "/containers/storage/overlay-containers/"
#define POD_LOGS "/var/log/containers"

static const char *const bundle_roots[] = { "/run" BUNDLES,
					    "/run/k3s" BUNDLES };

static const struct {
	enum provcap_container_detail detail;
	const char *key;
} labels[] = {
	{ PROVCAP_CONTAINER_NAME, "io.kubernetes.cri.container-name" },
	{ PROVCAP_CONTAINER_IMAGE, "io.kubernetes.cri.image-name" },
	{ PROVCAP_CONTAINER_POD, "io.kubernetes.cri.sandbox-name" },
	{ PROVCAP_CONTAINER_NAMESPACE, "io.kubernetes.cri.sandbox-namespace" },
	{ PROVCAP_CONTAINER_NAME, "io.kubernetes.container.name" },
	{ PROVCAP_CONTAINER_IMAGE, "io.kubernetes.cri-o.ImageName" },
	{ PROVCAP_CONTAINER_POD, "io.kubernetes.pod.name" },
	{ PROVCAP_CONTAINER_NAMESPACE, "io.kubernetes.pod.namespace" },
	{ PROVCAP_CONTAINER_NAME, "nerdctl/name" },
};

/*
 * Parse the JSON file at the given path, or return NULL. A symbolic link, a
 * FIFO or a huge file is not read.
 */
static G_GNUC_PRINTF(1, 2) json_t *load(const char *path_format, ...)
{
	g_autofree char *path = NULL;
	json_t *document = NULL;
	struct stat status;
	va_list arguments;
	FILE *file;
	int fd;

	va_start(arguments, path_format);
	path = g_strdup_vprintf(path_format, arguments);
	va_end(arguments);

	fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	file = fdopen(fd, "r");
	if (!file) {
		close(fd);
		return NULL;
	}
	/*
	 * Integers are parsed as reals, since a bundle's resource limits can
	 * overflow json_int_t.
	 */
	if (!fstat(fd, &status) && S_ISREG(status.st_mode) &&
	    status.st_size <= FILE_MAX)
		document = json_loadf(file, JSON_DECODE_INT_AS_REAL, NULL);
	fclose(file);
	return document;
}

static const char *string_at(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

/* The first source that knows a detail wins. */
static void set_detail(struct provcap_container *container,
		       enum provcap_container_detail detail, const char *value)
{
	if (!container->details[detail] && value && *value)
		container->details[detail] = g_strdup(value);
}

static void set_details_from_labels(struct provcap_container *container,
				    const json_t *object)
{
	for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
		set_detail(container, labels[i].detail,
			   string_at(object, labels[i].key));
}

static void read_docker(struct provcap_container *container, const char *id)
{
	json_auto_t *state =
		load("/var/lib/docker/containers/%s/config.v2.json", id);
	const json_t *config = json_object_get(state, "Config");
	const char *name = string_at(state, "Name");

	set_details_from_labels(container, json_object_get(config, "Labels"));
	set_detail(container, PROVCAP_CONTAINER_NAME,
		   name && *name == '/' ? name + 1 : name);
	set_detail(container, PROVCAP_CONTAINER_IMAGE,
		   string_at(config, "Image"));
}

static void read_containerd(struct provcap_container *container, const char *id,
			    const char *root)
{
	g_autoptr(GDir) namespaces = g_dir_open(root, 0, NULL);
	const char *namespace;

	while (namespaces && (namespace = g_dir_read_name(namespaces))) {
		json_auto_t *bundle =
			load("%s/%s/%s/config.json", root, namespace, id);

		set_details_from_labels(container,
					json_object_get(bundle, "annotations"));
	}
}

static void read_crio(struct provcap_container *container, const char *id)
{
	json_auto_t *bundle =
		load("/run" STORAGE "%s/userdata/config.json", id);

	set_details_from_labels(container,
				json_object_get(bundle, "annotations"));
}

static void read_podman(struct provcap_container *container, const char *id,
			const char *list_name)
{
	json_auto_t *list = load("/var/lib" STORAGE "%s", list_name);

	for (size_t i = 0; i < json_array_size(list); i++) {
		const json_t *entry = json_array_get(list, i);
		json_auto_t *metadata = NULL;

		if (g_strcmp0(string_at(entry, "id"), id))
			continue;
		metadata = json_loads(string_at(entry, "metadata"), 0, NULL);
		set_detail(container, PROVCAP_CONTAINER_NAME,
			   json_string_value(json_array_get(
				   json_object_get(entry, "names"), 0)));
		set_detail(container, PROVCAP_CONTAINER_IMAGE,
			   string_at(metadata, "image-name"));
	}
}

/* The kubelet names each log POD_NAMESPACE_CONTAINER-ID.log. */
static void read_pod_logs(struct provcap_container *container, const char *id)
{
	g_autofree char *suffix = g_strdup_printf("-%s.log", id);
	g_autoptr(GDir) logs = g_dir_open(POD_LOGS, 0, NULL);
	const char *name;

	while (logs && (name = g_dir_read_name(logs))) {
		g_autofree char *stem = NULL;
		g_auto(GStrv) parts = NULL;

		if (!g_str_has_suffix(name, suffix))
			continue;
		stem = g_strndup(name, strlen(name) - strlen(suffix));
		parts = g_strsplit(stem, "_", 3);
		if (g_strv_length(parts) < 3)
			continue;
		set_detail(container, PROVCAP_CONTAINER_POD, parts[0]);
		set_detail(container, PROVCAP_CONTAINER_NAMESPACE, parts[1]);
		set_detail(container, PROVCAP_CONTAINER_NAME, parts[2]);
	}
}

/* Whether containerd has a bundle for the container @id in @namespace. */
bool provcap_metadata_has_bundle(const char *namespace, const char *id)
{
	for (size_t i = 0; i < G_N_ELEMENTS(bundle_roots); i++) {
		g_autofree char *bundle =
			g_build_filename(bundle_roots[i], namespace, id, NULL);

		if (g_file_test(bundle, G_FILE_TEST_IS_DIR))
			return true;
	}
	return false;
}

/*
 * Fill in the details of @container that any runtime knows. Its id is used in
 * paths, and must not contain a slash.
 */
void provcap_metadata_fill(struct provcap_container *container)
{
	const char *id = container->details[PROVCAP_CONTAINER_ID];

	for (size_t i = 0; i < G_N_ELEMENTS(bundle_roots); i++)
		read_containerd(container, id, bundle_roots[i]);
	read_crio(container, id);
	read_docker(container, id);
	read_podman(container, id, "volatile-containers.json");
	if (!container->details[PROVCAP_CONTAINER_IMAGE])
		read_podman(container, id, "containers.json");
	if (!container->details[PROVCAP_CONTAINER_POD])
		read_pod_logs(container, id);
}
