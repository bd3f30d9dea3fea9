// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a container's name, image, pod and pod's labels from the files of Docker, containerd,
 * CRI-O, Podman and the kubelet.
 *
 * These files also hold secrets, and labels and annotations that the author of
 * an image or a pod chose. A key that one runtime always sets itself is free for
 * an author to set under another. So each runtime's files are read only for the
 * keys that this runtime writes, and the first runtime that knows the container
 * is the only one that is asked.
 */
#include "cgroup_name.h"
#include "metadata.h"
#include "pod_labels.h"
#include "runtime_file.h"

/* The containerd namespace of Docker's containers. */
#define DOCKER_NAMESPACE "moby"
/* What CRI-O and cri-dockerd call the container that holds a pod's namespaces. */
#define SANDBOX_NAME "POD"

struct lookup {
	struct provcap_container *container;
	const char *id;
	uid_t owner;
	bool in_pod;
};

/* Returns whether the runtime with the state folder @folder knows the container. */
typedef bool folder_reader(const struct lookup *lookup, const char *folder);

/*
 * The first source that knows a detail wins. No runtime allows a slash in a
 * name, where it would stand for nesting.
 */
static void set_detail(const struct lookup *lookup,
		       enum provcap_container_detail detail, const char *value)
{
	char **details = lookup->container->details;

	if (details[detail] || !value || !*value ||
	    (detail == PROVCAP_CONTAINER_NAME && strchr(value, '/')))
		return;
	details[detail] = g_strdup(value);
}

static void copy_detail(const struct lookup *lookup,
			enum provcap_container_detail detail,
			const json_t *object, const char *key)
{
	set_detail(lookup, detail, provcap_string_at(object, key));
}

/*
 * CRI-O and cri-dockerd name a container k8s_NAME_POD_NAMESPACE_UID_ATTEMPT, and
 * Kubernetes allows no underscore in any of these. CRI-O's storage has a sandbox
 * under such a name too.
 */
static void set_name(const struct lookup *lookup, const char *name)
{
	g_auto(GStrv) parts = g_strsplit(name ?: "", "_", 6);

	if (!lookup->in_pod || g_strv_length(parts) < 6 ||
	    strcmp(parts[0], "k8s") != 0) {
		set_detail(lookup, PROVCAP_CONTAINER_NAME, name);
		return;
	}
	set_detail(lookup, PROVCAP_CONTAINER_NAME, parts[1]);
	set_detail(lookup, PROVCAP_CONTAINER_POD, parts[2]);
	set_detail(lookup, PROVCAP_CONTAINER_NAMESPACE, parts[3]);
}

/* The id of the sandbox that @key names, or else the container's own. NULL if it is no id. */
static const char *sandbox_of(const struct lookup *lookup, const json_t *object,
			      const char *key)
{
	const char *id = provcap_string_at(object, key) ?: lookup->id;

	if (!lookup->in_pod ||
	    !g_regex_match_simple("^[0-9a-f]{64}\\z", id, G_REGEX_RAW, 0))
		return NULL;
	return id;
}

/* Takes ownership of @labels, which may be NULL. */
static void set_labels(const struct lookup *lookup, char *labels)
{
	set_detail(lookup, PROVCAP_CONTAINER_LABELS, labels);
	g_free(labels);
}

static const json_t *docker_labels(const json_t *state)
{
	return json_object_get(json_object_get(state, "Config"), "Labels");
}

/*
 * cri-dockerd sets the label that names the sandbox, over any that the image has. Only a
 * sandbox has its pod's labels, and its name shows that it is one.
 */
static void read_docker_sandbox(const struct lookup *lookup, const char *folder,
				const json_t *state)
{
	const char *id = sandbox_of(lookup, docker_labels(state),
				    "io.kubernetes.sandbox.id");
	json_auto_t *sandbox =
		id ? provcap_runtime_load(lookup->owner,
					  "%s/containers/%s/config.v2.json",
					  folder, id) :
		     NULL;

	if (g_str_has_prefix(provcap_string_at(sandbox, "Name") ?: "",
			     "/k8s_POD_"))
		set_labels(lookup,
			   provcap_pod_labels_text(docker_labels(sandbox)));
}

/* Docker merges the image's labels into the container's, so no name is taken from those. */
static bool read_docker(const struct lookup *lookup, const char *folder)
{
	json_auto_t *state = provcap_runtime_load(
		lookup->owner, "%s/containers/%s/config.v2.json", folder,
		lookup->id);
	const char *name = provcap_string_at(state, "Name");

	set_name(lookup, name && *name == '/' ? name + 1 : name);
	copy_detail(lookup, PROVCAP_CONTAINER_IMAGE,
		    json_object_get(state, "Config"), "Image");
	if (state)
		read_docker_sandbox(lookup, folder, state);
	return state;
}

/*
 * Docker mounts DATA-ROOT/containers/ID/hostname and its like in a container, so
 * the bundle shows the data-root however that was set.
 */
static void read_docker_bundle(const struct lookup *lookup,
			       const json_t *bundle)
{
	g_autofree char *own = g_strdup_printf("/containers/%s/", lookup->id);
	const json_t *mounts = json_object_get(bundle, "mounts");

	for (size_t i = 0; i < json_array_size(mounts); i++) {
		const char *source =
			provcap_string_at(json_array_get(mounts, i), "source");
		const char *end = source ? strstr(source, own) : NULL;
		g_autofree char *folder = NULL;

		if (!end)
			continue;
		folder = g_strndup(source, end - source);
		read_docker(lookup, folder);
		return;
	}
}

/*
 * containerd's CRI plugin sets these after any annotations that it passes on from
 * the pod. For a sandbox it sets no name or image, so those would be the pod's.
 */
static void read_cri_annotations(const struct lookup *lookup,
				 const json_t *annotations)
{
	copy_detail(lookup, PROVCAP_CONTAINER_POD, annotations,
		    "io.kubernetes.cri.sandbox-name");
	copy_detail(lookup, PROVCAP_CONTAINER_NAMESPACE, annotations,
		    "io.kubernetes.cri.sandbox-namespace");
	if (!g_strcmp0(provcap_string_at(annotations,
					 "io.kubernetes.cri.container-type"),
		       "sandbox"))
		return;
	copy_detail(lookup, PROVCAP_CONTAINER_NAME, annotations,
		    "io.kubernetes.cri.container-name");
	copy_detail(lookup, PROVCAP_CONTAINER_IMAGE, annotations,
		    "io.kubernetes.cri.image-name");
}

/* containerd's socket is beside its @folder of bundles. */
static void ask_for_labels(const struct lookup *lookup, const char *folder,
			   const char *namespace, const json_t *annotations)
{
	const char *key = "io.kubernetes.cri.sandbox-id";
	const char *id = sandbox_of(lookup, annotations, key);
	g_autofree char *socket =
		g_build_filename(folder, "..", "containerd.sock", NULL);

	if (id && json_object_get(annotations, key))
		set_labels(lookup, provcap_pod_labels_from_containerd(
					   socket, namespace, id));
}

/*
 * nerdctl turns an image's labels into annotations, and then sets its own over
 * them. A pod can have nerdctl's annotations too, but cannot choose its cgroup.
 */
static bool read_bundle(const struct lookup *lookup, const char *folder,
			const char *namespace)
{
	json_auto_t *bundle =
		provcap_runtime_load(lookup->owner, "%s/%s/%s/config.json",
				     folder, namespace, lookup->id);
	const json_t *annotations = json_object_get(bundle, "annotations");

	if (!strcmp(namespace, DOCKER_NAMESPACE))
		read_docker_bundle(lookup, bundle);
	else if (!lookup->in_pod &&
		 (json_object_get(annotations, "nerdctl/namespace") ||
		  json_object_get(annotations, "nerdctl/name")))
		copy_detail(lookup, PROVCAP_CONTAINER_NAME, annotations,
			    "nerdctl/name");
	else
		read_cri_annotations(lookup, annotations);
	ask_for_labels(lookup, folder, namespace, annotations);
	return bundle;
}

/* A user's folders are never listed, since only files are opened with care. */
static bool read_containerd(const struct lookup *lookup, const char *folder)
{
	g_autoptr(GDir) namespaces = NULL;
	const char *namespace;

	if (lookup->owner)
		return read_bundle(lookup, folder, DOCKER_NAMESPACE);
	namespaces = g_dir_open(folder, 0, NULL);
	while (namespaces && (namespace = g_dir_read_name(namespaces))) {
		if (read_bundle(lookup, folder, namespace))
			return true;
	}
	return false;
}

static json_t *load_crio_bundle(const struct lookup *lookup, const char *folder,
				const char *id)
{
	return id ? provcap_runtime_load(lookup->owner,
					 "%s/%s/userdata/config.json", folder,
					 id) :
		    NULL;
}

/* CRI-O's names may have come from its storage, in another folder than its bundles. */
static void read_crio_labels(const struct lookup *lookup,
			     const struct provcap_folders *folders)
{
	g_autoptr(GPtrArray) list = provcap_folders_list(
		folders, PROVCAP_FOLDER_STORAGE, lookup->owner);

	for (guint i = 0; i < list->len; i++) {
		json_auto_t *own =
			load_crio_bundle(lookup, list->pdata[i], lookup->id);
		json_auto_t *sandbox = load_crio_bundle(
			lookup, list->pdata[i],
			sandbox_of(lookup, json_object_get(own, "annotations"),
				   "io.kubernetes.cri-o.SandboxID"));
		json_auto_t *labels = json_loads(
			provcap_string_at(json_object_get(sandbox,
							  "annotations"),
					  "io.kubernetes.cri-o.Labels"),
			0, NULL);

		set_labels(lookup, provcap_pod_labels_text(labels));
	}
}

/*
 * CRI-O copies a pod's annotations into the bundle, and the kubelet's labels over
 * them. It sets the image in between, but in a sandbox's bundle before both.
 * Podman's bundles, which have an image's annotations, are not in a pod's cgroup.
 */
static bool read_crio(const struct lookup *lookup, const char *folder)
{
	json_auto_t *bundle = NULL;
	const json_t *annotations;
	const char *name;

	if (!lookup->in_pod)
		return false;
	bundle = load_crio_bundle(lookup, folder, lookup->id);
	annotations = json_object_get(bundle, "annotations");
	name = provcap_string_at(annotations, "io.kubernetes.container.name");
	set_detail(lookup, PROVCAP_CONTAINER_NAME, name);
	copy_detail(lookup, PROVCAP_CONTAINER_POD, annotations,
		    "io.kubernetes.pod.name");
	copy_detail(lookup, PROVCAP_CONTAINER_NAMESPACE, annotations,
		    "io.kubernetes.pod.namespace");
	if (name && strcmp(name, SANDBOX_NAME) != 0)
		copy_detail(lookup, PROVCAP_CONTAINER_IMAGE, annotations,
			    "io.kubernetes.cri-o.ImageName");
	return bundle;
}

static bool read_storage_list(const struct lookup *lookup, const char *folder,
			      const char *list_name)
{
	json_auto_t *list =
		provcap_runtime_load(lookup->owner, "%s/%s", folder, list_name);

	for (size_t i = 0; i < json_array_size(list); i++) {
		const json_t *entry = json_array_get(list, i);
		json_auto_t *metadata = NULL;

		if (g_strcmp0(provcap_string_at(entry, "id"), lookup->id))
			continue;
		metadata = json_loads(provcap_string_at(entry, "metadata"), 0,
				      NULL);
		set_name(lookup, json_string_value(json_array_get(
					 json_object_get(entry, "names"), 0)));
		copy_detail(lookup, PROVCAP_CONTAINER_IMAGE, metadata,
			    "image-name");
		return true;
	}
	return false;
}

/* The storage library of Podman and CRI-O lists containers in two files. */
static bool read_storage(const struct lookup *lookup, const char *folder)
{
	return read_storage_list(lookup, folder, "volatile-containers.json") ||
	       read_storage_list(lookup, folder, "containers.json");
}

/* The kubelet names each log POD_NAMESPACE_CONTAINER-ID.log. */
static bool read_pod_logs(const struct lookup *lookup)
{
	g_autofree char *suffix = g_strdup_printf("-%s.log", lookup->id);
	g_autoptr(GDir) logs = g_dir_open(PROVCAP_POD_LOGS, 0, NULL);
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
		set_detail(lookup, PROVCAP_CONTAINER_POD, parts[0]);
		set_detail(lookup, PROVCAP_CONTAINER_NAMESPACE, parts[1]);
		set_detail(lookup, PROVCAP_CONTAINER_NAME, parts[2]);
		return true;
	}
	return false;
}

static bool read_runtimes(const struct lookup *lookup,
			  const struct provcap_folders *folders)
{
	static const struct {
		enum provcap_folder_kind kind;
		folder_reader *read;
	} runtimes[] = {
		{ PROVCAP_FOLDER_DOCKER, read_docker },
		{ PROVCAP_FOLDER_BUNDLES, read_containerd },
		{ PROVCAP_FOLDER_STORAGE, read_storage },
		{ PROVCAP_FOLDER_STORAGE, read_crio },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++) {
		g_autoptr(GPtrArray) list = provcap_folders_list(
			folders, runtimes[i].kind, lookup->owner);

		for (guint n = 0; n < list->len; n++) {
			if (runtimes[i].read(lookup, list->pdata[n]))
				return true;
		}
	}
	return false;
}

/* Whether root's containerd has a bundle for the container @id in @namespace. */
bool provcap_metadata_has_bundle(const struct provcap_folders *folders,
				 const char *namespace, const char *id)
{
	g_autoptr(GPtrArray) list =
		provcap_folders_list(folders, PROVCAP_FOLDER_BUNDLES, 0);

	for (guint i = 0; i < list->len; i++) {
		g_autofree char *bundle =
			g_build_filename(list->pdata[i], namespace, id, NULL);

		if (g_file_test(bundle, G_FILE_TEST_IS_DIR))
			return true;
	}
	return false;
}

/*
 * Fill in the missing details of @container from the files of @owner's runtimes,
 * and return whether any of them knows it. Its id is used in paths, and must not
 * contain a slash.
 */
bool provcap_metadata_fill(struct provcap_container *container,
			   const struct provcap_folders *folders, uid_t owner)
{
	const struct lookup lookup = {
		.container = container,
		.id = container->details[PROVCAP_CONTAINER_ID],
		.owner = owner,
		.in_pod = !owner && provcap_cgroup_is_in_pod(container->cgroup),
	};
	bool known = read_runtimes(&lookup, folders);

	if (lookup.in_pod && !container->details[PROVCAP_CONTAINER_LABELS])
		read_crio_labels(&lookup, folders);
	if (!owner && !container->details[PROVCAP_CONTAINER_POD])
		known |= read_pod_logs(&lookup);
	return known;
}
