// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/program.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/message.h"
#include "constants.h"
#include "kernel/objects.h"
#include "kernel/requests.h"
#include "kernel/requirements.h"

#define PROGRAM_MAPS_MAX 64

static _Thread_local char kernel_reason[256];

/* The verifier's complaint is followed by a line of statistics, or in later kernels by a report. */
static const char *verifier_complaint(const char *message)
{
	const char *end =
		strstr(message, "\n\nVerification failed: ") ?: strstr(message, "\nprocessed ");
	const char *start = end ? memrchr(message, '\n', end - message) : NULL;

	return start ? start + 1 : NULL;
}

static int remember(enum libbpf_print_level level, const char *format, va_list arguments)
{
	static const char marker[] = "Kernel error message: ";
	AUTO_FREE char *message = NULL;
	const char *found;

	if (level != LIBBPF_WARN || vasprintf(&message, format, arguments) < 0)
		return 0;
	if (getenv("BLOOMWALL_DEBUG"))
		fputs(message, stderr);
	found = strstr(message, marker);
	found = found ? found + strlen(marker) : verifier_complaint(message);
	if (found)
		snprintf(kernel_reason, sizeof(kernel_reason), "%.*s", (int)strcspn(found, "\n"),
			 found);
	return 0;
}

void libbpf_capture(void)
{
	kernel_reason[0] = '\0';
	libbpf_set_print(remember);
}

const char *libbpf_reason(int error)
{
	/* libbpf has numbers of its own, which strerror() does not know. */
	if (!kernel_reason[0])
		libbpf_strerror(error, kernel_reason, sizeof(kernel_reason));
	return kernel_reason;
}

static int refuse(int error)
{
	if (error == EPERM)
		return fail("not permitted to load BPF programs; run this as root");
	if (error == ENOMEM)
		return fail("cannot get kernel memory for the XDP program or its maps; free some");
	if (error == EROFS)
		return fail(
			"cannot pin the maps: the BPF file system is read-only; remount it read-write");
	return fail(
		"the kernel refused the program or its maps: %s; BLOOMWALL_DEBUG=1 shows the details",
		libbpf_reason(error));
}

static struct bpf_object *open_object(struct object embedded, const char *pin_dir)
{
	LIBBPF_OPTS(bpf_object_open_opts, options, .object_name = PROGRAM_NAME,
		    .pin_root_path = pin_dir);
	struct bpf_object *object;

	libbpf_capture();
	object = bpf_object__open_mem(embedded.bytes, embedded.end - embedded.bytes, &options);
	if (!object)
		refuse(errno);
	return object;
}

/* Returns a descriptor of the program @name that outlives @object, or 0 if there is none such. */
static int load_object(struct bpf_object *object, const char *name)
{
	const struct bpf_program *wanted = bpf_object__find_program_by_name(object, name);
	struct bpf_program *program;
	int error, fd;

	bpf_object__for_each_program(program, object)
		bpf_program__set_autoload(program, program == wanted);
	error = -bpf_object__load(object);
	if (error == EINVAL && kernel_explain_refusal(object))
		return -1;
	if (error)
		return refuse(error);
	fd = wanted ? fcntl(bpf_program__fd(wanted), F_DUPFD_CLOEXEC, 3) : 0;
	return fd < 0 ? refuse(errno) : fd;
}

static int load_stubs(const char *pin_dir, const char *name)
{
	struct bpf_object *object = open_object(object_of_stubs(), pin_dir);
	const int result = object ? load_object(object, name) : -1;

	bpf_object__close(object);
	return result;
}

int program_pin_maps(const char *pin_dir)
{
	return load_stubs(pin_dir, "");
}

const char *program_stub_name(enum bw_hook hook)
{
	static const char *const names[BW_HOOKS] = {
		[BW_HOOK_MAIN] = PROGRAM_NAME "_frags",
		[BW_HOOK_MAIN_BARE] = PROGRAM_NAME "_bare",
		[BW_HOOK_INGRESS] = PROGRAM_NAME "_in",
		[BW_HOOK_INGRESS_BARE] = PROGRAM_NAME "_inb",
		[BW_HOOK_EGRESS] = PROGRAM_NAME "_out",
		[BW_HOOK_EGRESS_BARE] = PROGRAM_NAME "_outb",
		[BW_HOOK_SINGLE] = PROGRAM_NAME,
	};

	return names[hook];
}

int program_load_stub(enum bw_hook hook)
{
	return load_stubs(instance_pin_dir(), program_stub_name(hook));
}

static struct bw_bounds bounds_of(const struct mapped *map)
{
	const uint64_t element = map->paged ? BW_PAGE_BYTES : map->bytes;
	struct bw_bounds bounds = { .element_bits = 32 };

	for (size_t bits = 0; element && bits < ARRAY_SIZE(bounds.last); bits++)
		bounds.last[bits] = element - (1U << bits);
	if (map->paged)
		bounds.element_bits = __builtin_ctz(BW_PAGE_BYTES);
	return bounds;
}

static int set_constants(struct bpf_object *object, const struct slots *slots, enum bw_hook hook)
{
	const struct bw_view *lists = &slots->filter.slot[BW_SLOT_LISTS];
	const struct bw_view *live = &slots->filter.slot[BW_SLOT_LIVE];
	struct bw_constants constants = { .ethernet = !hook_is_bare(hook),
					  .egress = hook_is_egress(hook),
					  .requests = requests_are_needed(lists) };

	for (enum bw_slot slot = 0; slot < BW_SLOTS; slot++)
		constants.bounds[slot] = bounds_of(&slots->map[slot]);
	if (lists->base) {
		const struct bw_view inner =
			bw_view_inner(lists, bw_view_header(lists)->destinations);

		constants.lists[0] = *bw_view_header(lists);
		if (inner.base && constants.lists[0].destinations.count)
			constants.lists[1] = *bw_view_header(&inner);
	}
	if (live->base)
		constants.live = *bw_view_live_header(live);
	return bpf_map__set_initial_value(
		bpf_object__find_map_by_name(object, BW_CONSTANTS_SECTION), &constants,
		sizeof(constants));
}

static int use_map(struct bpf_object *object, const char *name, int fd)
{
	struct bpf_map *map = bpf_object__find_map_by_name(object, name);

	return bpf_map__set_pin_path(map, NULL) ?: bpf_map__reuse_fd(map, fd);
}

/* Only code that the verifier deletes names a map that is not there, so the state map stands in. */
static int use_maps(struct bpf_object *object, const struct instance *instance,
		    const struct slots *slots, int requests)
{
	int error =
		use_map(object, ".data.requests", requests < 0 ? instance->state_fd : requests) ?:
			use_map(object, BW_PIN_COUNTERS, instance->counters_fd)			?:
			use_map(object, BW_PIN_SAMPLES, instance->samples_fd)			?:
			use_map(object, ".data.state", instance->state_fd);

	for (enum bw_slot slot = 0; !error && slot < BW_SLOTS; slot++) {
		const int fd = slots->map[slot].base ? slots->map[slot].fd : instance->state_fd;
		AUTO_FREE char *direct = must_printf(".data.slot%u", slot);
		AUTO_FREE char *paged = must_printf("pages%u", slot);

		error = use_map(object, direct, fd) ?: use_map(object, paged, fd);
	}
	return error;
}

struct bpf_object *program_open(const struct instance *instance, const struct slots *slots,
				enum bw_hook hook)
{
	const bool inbound = requests_are_needed(&slots->filter.slot[BW_SLOT_LISTS]);
	AUTO_CLOSE const int requests = inbound ? requests_open() : -1;
	/* The lean shapes read only Ethernet frames. */
	uint32_t features = hook_is_bare(hook) ? BW_FEATURE_FLOWS : 0;
	struct bpf_object *object;
	int error;

	if (inbound && requests < 0)
		return NULL;
	for (enum bw_slot slot = 0; slot < BW_SLOTS; slot++)
		features |= slots->map[slot].paged ? BW_FEATURE_PAGES : 0;
	object = open_object(object_for(&slots->filter, features, hook_is_tc(hook)), NULL);
	if (!object)
		return NULL;
	if (hook <= BW_HOOK_MAIN_BARE)
		bpf_program__set_flags(
			bpf_object__find_program_by_name(object, PROGRAM_POLICY_NAME),
			BPF_F_XDP_HAS_FRAGS);
	error = set_constants(object, slots, hook) ?: use_maps(object, instance, slots, requests);
	if (!error)
		return object;
	refuse(-error);
	program_close(object, instance);
	return NULL;
}

/*
 * libbpf keeps one page for each map's variable, and unmaps it by the size of the map that took
 * the variable's place. So a map of one page takes that place again first.
 */
void program_close(struct bpf_object *object, const struct instance *instance)
{
	struct bpf_map *map;

	bpf_object__for_each_map(map, object)
		if (bpf_map__is_internal(map) && bpf_map__map_flags(map) & BPF_F_MMAPABLE &&
		    !(bpf_map__map_flags(map) & BPF_F_RDONLY_PROG) &&
		    bpf_map__reuse_fd(map, instance->state_fd))
			return;
	bpf_object__close(object);
}

/* Readers find a slot through the program, even if its shape never names that slot. */
static int bind_slots(int program, const struct slots *slots)
{
	for (enum bw_slot slot = 0; slot < BW_SLOTS; slot++)
		if (slots->map[slot].base && bpf_prog_bind_map(program, slots->map[slot].fd, NULL))
			return refuse(errno);
	return 0;
}

int program_load(const struct instance *instance, const struct slots *slots, enum bw_hook hook)
{
	struct bpf_object *object = program_open(instance, slots, hook);
	int program;

	if (!object)
		return -1;
	program = load_object(object, PROGRAM_POLICY_NAME);
	program_close(object, instance);
	if (program < 0 || !bind_slots(program, slots))
		return program;
	close_indirect(&program);
	return -1;
}

int program_identify(const struct instance *instance, uint32_t id, struct program_identity *found)
{
	AUTO_CLOSE const int fd = bpf_prog_get_fd_by_id(id);
	uint32_t maps[PROGRAM_MAPS_MAX] = { 0 };
	struct bpf_prog_info info = { .nr_map_ids = ARRAY_SIZE(maps), .map_ids = (uintptr_t)maps };
	uint32_t size = sizeof(info);

	*found = (struct program_identity){ 0 };
	if (fd < 0)
		return errno == ENOENT ? 0 : -1;
	if (bpf_obj_get_info_by_fd(fd, &info, &size))
		return -1;
	memcpy(found->name, info.name, sizeof(found->name));
	if (strncmp(info.name, PROGRAM_NAME, strlen(PROGRAM_NAME)) != 0)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(maps) && maps[i]; i++)
		found->ours |= instance_has_map(instance, maps[i]);
	return 0;
}
