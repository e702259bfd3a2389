// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/program.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"
#include "constants.h"
#include "kernel/limiter.h"
#include "kernel/objects.h"
#include "kernel/publish.h"
#include "kernel/requests.h"
#include "kernel/requirements.h"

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

static int refuse(int code, struct error *error)
{
	if (code == EPERM)
		return error_fail(error, "not permitted to load BPF programs; run this as root");
	if (code == ENOMEM)
		return error_fail(
			error,
			"cannot get kernel memory for the XDP program or its maps; free some");
	if (code == EROFS)
		return error_fail(
			error,
			"cannot pin the maps: the BPF file system is read-only; remount it read-write");
	return error_fail(
		error,
		"the kernel refused the program or its maps: %s; BLOOMWALL_DEBUG=1 shows the details",
		libbpf_reason(code));
}

static struct bpf_object *open_object(struct object embedded, const char *pin_dir,
				      struct error *error)
{
	LIBBPF_OPTS(bpf_object_open_opts, options, .object_name = PROGRAM_NAME,
		    .pin_root_path = pin_dir);
	struct bpf_object *object;

	libbpf_capture();
	object = bpf_object__open_mem(embedded.bytes, embedded.end - embedded.bytes, &options);
	if (!object)
		refuse(errno, error);
	return object;
}

static int load_object(struct bpf_object *object, struct error *error)
{
	const int code = -bpf_object__load(object);

	if (code == EINVAL && kernel_explain_refusal(object, error))
		return -1;
	return code ? refuse(code, error) : 0;
}

int program_pin_maps(const char *pin_dir, struct error *error)
{
	struct bpf_object *object = open_object(object_of_stubs(), pin_dir, error);
	struct bpf_program *stub;
	int result;

	if (!object)
		return -1;
	bpf_object__for_each_program(stub, object)
		bpf_program__set_autoload(stub, false);
	result = load_object(object, error);
	bpf_object__close(object);
	return result;
}

/* Where and when a program runs, as in struct bw_constants. */
struct placement {
	enum bw_hook hook;
	uint32_t interface;
	uint64_t sequence;
};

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

static int set_constants(struct bpf_object *object, const struct slots *slots,
			 struct placement place)
{
	const struct bw_view *lists = &slots->filter.slot[BW_SLOT_LISTS];
	const struct bw_view *live = &slots->filter.slot[BW_SLOT_LIVE];
	struct bw_constants constants = { .sequence = place.sequence,
					  .hook = place.hook,
					  .interface = place.interface,
					  .ethernet = !hook_is_bare(place.hook),
					  .egress = hook_is_egress(place.hook),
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
	if (slots->limiter.base)
		constants.rules = slots_limiter(slots)->rules;
	return bpf_map__set_initial_value(
		bpf_object__find_map_by_name(object, BW_CONSTANTS_SECTION), &constants,
		sizeof(constants));
}

/*
 * libbpf holds memory for a variable, and goes by the size of whatever map it is given for that
 * variable. So it is given one of the size that it expects, whose descriptor then gives way to @fd.
 */
static int use_as_variable(struct bpf_map *map, int fd)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = bpf_map__map_flags(map));
	AUTO_CLOSE const int alike = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, sizeof(uint32_t),
						    bpf_map__value_size(map), 1, &options);

	if (alike < 0 || bpf_map__reuse_fd(map, alike) || dup3(fd, bpf_map__fd(map), O_CLOEXEC) < 0)
		return -errno;
	return 0;
}

static int use_map(struct bpf_object *object, const char *name, int fd)
{
	struct bpf_map *map = bpf_object__find_map_by_name(object, name);

	if (bpf_map__is_internal(map))
		return use_as_variable(map, fd);
	bpf_map__set_pin_path(map, NULL);
	return bpf_map__reuse_fd(map, fd);
}

static int fd_of(const struct mapped *map)
{
	return map->base ? map->fd : -1;
}

/* Only code that the verifier deletes names a map that is not there, so the state map stands in. */
static int use_maps(struct bpf_object *object, const struct instance *instance,
		    const struct slots *slots, int requests, int successors)
{
	const struct {
		const char *name;
		int fd;
	} maps[] = {
		{ ".data.state", instance->state_fd },
		{ BW_PIN_COUNTERS, instance->counters_fd },
		{ BW_PIN_SAMPLES, instance->samples_fd },
		{ "successors", successors },
		{ ".data.requests", requests },
		{ ".data.limiter", fd_of(&slots->limiter) },
		{ ".data.slot0", fd_of(&slots->map[BW_SLOT_LISTS]) },
		{ "pages0", fd_of(&slots->map[BW_SLOT_LISTS]) },
		{ ".data.slot1", fd_of(&slots->map[BW_SLOT_LIVE]) },
		{ "pages1", fd_of(&slots->map[BW_SLOT_LIVE]) },
	};
	int error = 0;

	for (size_t i = 0; !error && i < ARRAY_SIZE(maps); i++)
		error = use_map(object, maps[i].name,
				maps[i].fd < 0 ? instance->state_fd : maps[i].fd);
	return error;
}

static struct bpf_program *policy_program(const struct bpf_object *object)
{
	return bpf_object__find_program_by_name(object, PROGRAM_POLICY_NAME);
}

/* A dispatcher takes no program with a tail call, not even one that is never reached. */
static int remove_tail_call(struct bpf_program *program)
{
	AUTO_VEC struct vec code = { 0 };
	struct bpf_insn *at;

	vec_append(&code, bpf_program__insns(program), bpf_program__insn_cnt(program), sizeof(*at));
	vec_for_each(at, &code)
		if (at->code == (BPF_JMP | BPF_CALL) && !at->src_reg &&
		    at->imm == BPF_FUNC_tail_call)
			*at = (struct bpf_insn){ .code = BPF_ALU64 | BPF_MOV | BPF_K };
	return bpf_program__set_insns(program, code.items, code.count);
}

static struct bpf_object *open_policy(const struct instance *instance, const struct slots *slots,
				      struct placement place, struct error *error)
{
	const enum bw_hook hook = place.hook;
	const bool is_shared = place.sequence == BW_SEQUENCE_NEVER;
	const bool inbound = requests_are_needed(&slots->filter.slot[BW_SLOT_LISTS]);
	AUTO_CLOSE const int requests = inbound ? requests_open(error) : -1;
	/* The lean shapes read only Ethernet frames. */
	uint32_t features = hook_is_bare(hook) ? BW_FEATURE_FLOWS : 0;
	struct bpf_object *object;
	int code;

	if (inbound && requests < 0)
		return NULL;
	for (enum bw_slot slot = 0; slot < BW_SLOTS; slot++)
		features |= slots->map[slot].paged ? BW_FEATURE_PAGES : 0;
	if (limiter_needs_flows(slots_limiter(slots)))
		features |= BW_FEATURE_FLOWS;
	object = open_object(object_for(&slots->filter, features, hook_is_tc(hook)), NULL, error);
	if (!object)
		return NULL;
	if (!hook_is_tc(hook) && hook != BW_HOOK_SINGLE)
		bpf_program__set_flags(policy_program(object), BPF_F_XDP_HAS_FRAGS);
	code = set_constants(object, slots, place);
	if (!code && is_shared)
		code = remove_tail_call(policy_program(object));
	if (!code)
		code = use_maps(object, instance, slots, requests,
				is_shared ? -1 : instance_array(instance, hook));
	if (!code)
		return object;
	refuse(-code, error);
	bpf_object__close(object);
	return NULL;
}

struct bpf_object *program_open_shared(const struct instance *instance, const struct slots *slots,
				       enum bw_hook hook, uint32_t interface, struct error *error)
{
	return open_policy(instance, slots,
			   (struct placement){ hook, interface, BW_SEQUENCE_NEVER }, error);
}

/* Readers find a slot through the program, even if its shape never names that slot. */
static int bind_slots(int program, const struct slots *slots, struct error *error)
{
	for (enum bw_slot slot = 0; slot < BW_SLOTS; slot++)
		if (slots->map[slot].base && bpf_prog_bind_map(program, slots->map[slot].fd, NULL))
			return refuse(errno, error);
	return 0;
}

int program_load(const struct instance *instance, const struct slots *slots, enum bw_hook hook,
		 struct error *error)
{
	const uint32_t bond =
		hook_is_bond(hook) ? instance->state->bonds[hook - BW_HOOK_FIRST_BOND] : 0;
	struct bpf_object *object = open_policy(
		instance, slots, (struct placement){ hook, bond, publish_next_sequence(instance) },
		error);
	int program = -1;

	if (object && !load_object(object, error) &&
	    !bind_slots(bpf_program__fd(policy_program(object)), slots, error)) {
		program = fcntl(bpf_program__fd(policy_program(object)), F_DUPFD_CLOEXEC, 3);
		if (program < 0)
			refuse(errno, error);
	}
	bpf_object__close(object);
	return program;
}
