// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/in_force.h"

#include "generations/confirmed.h"
#include "policy/allowlist.h"
#include "policy/guard.h"
#include "policy/trial.h"

void held_lists_of_image(struct vec *lists, const struct bw_view *image)
{
	const struct bw_list_info *infos;
	const uint32_t count = view_lists(image, &infos);

	for (uint32_t i = 0; i < count; i++) {
		struct held_list *list =
			held_lists_add(lists, &(struct held_list){ .count = infos[i].entries });

		memcpy(list->name, infos[i].name, sizeof(list->name) - 1);
	}
}

void hold_allowlist(struct generation *generation, struct shelf *shelf,
		    const struct allowances *set)
{
	AUTO_VEC struct vec lists = { 0 };
	const struct list *list;

	allowlist_to_lists(set, &lists);
	vec_append(&shelf->owned, lists.items, lists.count, sizeof(*list));
	held_lists_remove_under(&generation->lists, ALLOW_FILES);
	vec_for_each(list, &lists) {
		struct held_list held = guard_describe(list);

		held.settings = (char[]){ ALLOW_FILES_SETTINGS };
		held.flags |= HELD_BY_HAND;
		held_lists_add(&generation->lists, &held);
		shelf_add(shelf, held.digest, list, 0);
	}
}

/* The guard needs the sizes of the lists, and the next generation their allowlist. */
static void recover_from_image(struct in_force *policy)
{
	AUTO_ALLOWANCES struct allowances allowlist = { 0 };

	policy->is_lost = true;
	policy->generation.number = bw_view_header(&policy->view)->generation;
	held_lists_of_image(&policy->generation.lists, &policy->view);
	allowances_read(&allowlist, &policy->view, BW_ALLOW_LISTED);
	if (allowlist.items.count)
		hold_allowlist(&policy->generation, &policy->shelf, &allowlist);
	generation_sort(&policy->generation);
}

int in_force_open(struct in_force *policy, const struct instance *instance, struct error *error)
{
	in_force_close(policy);
	if (instance->state && slot_open(instance, BW_SLOT_LISTS, &policy->map, error))
		return -1;
	policy->view = mapped_view(&policy->map);
	policy->on_trial = instance->state && trial_time_left(instance);
	if (!policy->view.base)
		generation_read(&policy->generation, confirmed_number());
	else if (!generation_read(&policy->generation, bw_view_header(&policy->view)->generation))
		recover_from_image(policy);
	return 0;
}

int in_force_read(struct in_force *policy, struct error *error)
{
	AUTO_INSTANCE struct instance instance = { 0 };

	if (instance_try_open(&instance, INSTANCE_READ, error) < 0)
		return -1;
	return in_force_open(policy, &instance, error);
}

void in_force_close(struct in_force *policy)
{
	mapped_close(&policy->map);
	generation_free(&policy->generation);
	shelf_free(&policy->shelf);
	*policy = (struct in_force){ 0 };
}
