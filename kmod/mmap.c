// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Read-only mappings, and the limit on how many maps they can keep alive. */
#include <linux/mm.h>
#include <linux/version.h>
#include <linux/vmalloc.h>

#include "binding.h"
#include "mmap.h"

#define REGION_PAGES (BLOOMWALL_OFFSET(1) >> PAGE_SHIFT)

/* One reference to @map, shared by the areas that show it. */
struct mapping {
	struct bpf_map *map;
	unsigned long areas;
};

static DEFINE_MUTEX(mapping_lock);
static struct mapping mappings[BLOOMWALL_MAPPED_MAX];

/* Takes over the caller's reference to @map. NULL if every mapping is in use. */
static struct mapping *mapping_get(struct bpf_map *map)
{
	struct mapping *mapping = NULL;

	mutex_lock(&mapping_lock);
	for (int i = 0; i < ARRAY_SIZE(mappings); i++) {
		if (mappings[i].map == map || (!mapping && !mappings[i].map))
			mapping = &mappings[i];
	}
	if (mapping && !mapping->areas++)
		mapping->map = map;
	else
		bw_map_put(map);
	mutex_unlock(&mapping_lock);
	return mapping;
}

static void mapping_put(struct mapping *mapping)
{
	mutex_lock(&mapping_lock);
	if (!--mapping->areas) {
		bw_map_put(mapping->map);
		mapping->map = NULL;
	}
	mutex_unlock(&mapping_lock);
}

static void area_open(struct vm_area_struct *vma)
{
	struct mapping *mapping = vma->vm_private_data;

	mutex_lock(&mapping_lock);
	mapping->areas++;
	mutex_unlock(&mapping_lock);
}

static void area_close(struct vm_area_struct *vma)
{
	mapping_put(vma->vm_private_data);
}

static const struct vm_operations_struct area_operations = {
	.open = area_open,
	.close = area_close,
};

/* Returns a reference, or NULL. */
static struct bpf_map *region_get(enum bloomwall_region region)
{
	struct bpf_map *map = NULL;
	const struct bw_maps *maps;
	struct bw_slots slots;

	maps = bw_bound_begin(&slots);
	if (maps && region == BLOOMWALL_REGION_STATE)
		map = maps->state;
	else if (maps && region < (int)BW_SLOTS)
		map = slots.map[region];
	if (map)
		bw_map_get(map);
	rcu_read_unlock();
	return map;
}

/* Where pages are larger than an image's, a part of one may be private and so stays unmapped. */
static u64 region_bytes(struct bpf_map *map, enum bloomwall_region region)
{
	const struct bw_view view = bw_map_view(map);

	if (region == BLOOMWALL_REGION_STATE)
		return PAGE_SIZE;
	return bw_slot_bytes(&view, (enum bw_slot)region);
}

static int map_region(struct vm_area_struct *vma, enum bloomwall_region region)
{
	struct bpf_map *map = region_get(region);
	struct mapping *mapping;
	int err = -EINVAL;

	if (!map)
		return -ENODATA;
	mapping = mapping_get(map);
	if (!mapping)
		return -EBUSY;
	if (vma->vm_end - vma->vm_start <= region_bytes(map, region))
		err = bw_map_mmap(map, vma);
	if (err) {
		mapping_put(mapping);
		return err;
	}
	vma->vm_private_data = mapping;
	vma->vm_ops = &area_operations;
	return 0;
}

static void forbid_mprotect(struct vm_area_struct *vma)
{
#if KERNEL_VERSION(6, 3, 0) > LINUX_VERSION_CODE
	vma->vm_flags &= ~(VM_MAYWRITE | VM_MAYEXEC);
#else
	vm_flags_clear(vma, VM_MAYWRITE | VM_MAYEXEC);
#endif
}

int bw_mmap(struct file *file, struct vm_area_struct *vma)
{
	const unsigned long region = vma->vm_pgoff / REGION_PAGES;

	if (vma->vm_flags & (VM_WRITE | VM_EXEC))
		return -EACCES;
	if (vma->vm_pgoff % REGION_PAGES || region >= BLOOMWALL_REGIONS)
		return -EINVAL;
	forbid_mprotect(vma);
	if (region != BLOOMWALL_REGION_BINDING)
		return map_region(vma, region);
	if (vma_pages(vma) != 1)
		return -EINVAL;
	return remap_vmalloc_range(vma, bw_binding_page(), 0);
}
