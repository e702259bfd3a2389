// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "kernel/slot.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/units.h"
#include "client/published.h"
#include "kernel/limiter.h"

int mapped_from_fd(struct mapped *map, int fd, struct error *error)
{
	struct bpf_map_info info = { 0 };
	uint32_t size = sizeof(info);
	void *base = MAP_FAILED;
	size_t bytes = 0;

	if (!bpf_obj_get_info_by_fd(fd, &info, &size)) {
		bytes = (size_t)info.value_size * info.max_entries;
		base = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	}
	if (base == MAP_FAILED) {
		error_set(error, "cannot map the filter: %m");
		close(fd);
		return -1;
	}
	*map = (struct mapped){ base, bytes, info.max_entries > 1, info.id, fd };
	return 0;
}

int mapped_create_named(struct mapped *map, const char *name, size_t bytes, struct error *error)
{
	const size_t whole = roundup(bytes, BW_PAGE_BYTES);
	const uint32_t element = whole > BW_ELEMENT_BYTES_MAX ? BW_PAGE_BYTES : whole;
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_MMAPABLE);
	const int fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, name, sizeof(uint32_t), element,
				      whole / element, &options);

	if (fd < 0)
		return error_fail(error, "cannot get %s of kernel memory for the filter: %m; %s",
				  bytes_format(whole).text,
				  errno == EPERM ? "run this as root" : "free some, or load less");
	return mapped_from_fd(map, fd, error);
}

int mapped_copy(struct mapped *map, enum bw_slot slot, const struct bw_view *image,
		struct error *error)
{
	const size_t bytes = (size_t)image->lines * BW_LINE_BYTES;

	if (mapped_create(map, slot, bytes, error))
		return -1;
	memcpy(map->base, image->base, bytes);
	return 0;
}

void mapped_close(struct mapped *map)
{
	if (map->base) {
		munmap(map->base, map->bytes);
		close(map->fd);
	}
	*map = (struct mapped){ 0 };
}

int mapped_open_published(const struct instance *instance, const char *name, struct mapped *map,
			  struct error *error)
{
	const int fd = bw_published_open_named(instance_array(instance, BW_HOOK_MAIN), name);

	*map = (struct mapped){ 0 };
	if (fd == -ENODATA)
		return 0;
	if (fd < 0)
		return error_fail(
			error,
			"cannot open the loaded filter: %s; run this as root, with CAP_SYS_ADMIN",
			strerror(-fd));
	return mapped_from_fd(map, fd, error);
}

int slot_open(const struct instance *instance, enum bw_slot slot, struct mapped *map,
	      struct error *error)
{
	return mapped_open_published(instance, bw_slot_name(slot), map, error);
}

int slots_open(const struct instance *instance, struct slots *slots, struct error *error)
{
	for (enum bw_slot slot = 0; slot < BW_SLOTS; slot++) {
		if (slot_open(instance, slot, &slots->map[slot], error))
			return -1;
		slots->filter.slot[slot] = mapped_view(&slots->map[slot]);
	}
	return limiter_open(instance, &slots->limiter, error);
}

int slots_open_loaded(struct slots *slots, struct error *error)
{
	AUTO_INSTANCE struct instance instance = { 0 };

	if (instance_open(&instance, INSTANCE_READ, error) || slots_open(&instance, slots, error))
		return -1;
	if (!slots->map[BW_SLOT_LISTS].base && !slots->map[BW_SLOT_LIVE].base)
		return instance_fail_absent(error);
	return 0;
}

void slots_close(struct slots *slots)
{
	for (enum bw_slot slot = 0; slot < BW_SLOTS; slot++)
		mapped_close(&slots->map[slot]);
	mapped_close(&slots->limiter);
}
