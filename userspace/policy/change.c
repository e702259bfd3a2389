// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/change.h"

#include "base/message.h"
#include "host/spared.h"
#include "links/attach.h"
#include "links/zoning.h"
#include "policy/allowlist.h"
#include "policy/guard.h"
#include "policy/publish.h"
#include "policy/trial.h"

int in_force_open(struct in_force *policy, const struct instance *instance)
{
	in_force_close(policy);
	if (!instance->state)
		return 0;
	if (slot_open(instance, BW_SLOT_LISTS, &policy->map))
		return -1;
	policy->view = mapped_view(&policy->map);
	policy->on_trial = trial_time_left(instance);
	manifest_read(&policy->manifest, &policy->view);
	return 0;
}

void in_force_close(struct in_force *policy)
{
	mapped_close(&policy->map);
	manifest_free(&policy->manifest);
	*policy = (struct in_force){ 0 };
}

bool in_force_is_configured(const struct in_force *policy)
{
	const struct bw_header *header = bw_view_header(&policy->view);

	return header && header->origin == BW_ORIGIN_CONFIG;
}

bool in_force_is_by_hand(const struct in_force *policy)
{
	return policy->manifest.lists.count && !in_force_is_configured(policy);
}

static void proposal_free(struct proposal *fresh)
{
	vec_free(&fresh->lists);
	manifest_free(&fresh->manifest);
	lists_free(&fresh->read);
	saved_lists_close(&fresh->last_boot);
	image_free(&fresh->image);
	*fresh = (struct proposal){ 0 };
}

void change_free(struct change *change)
{
	proposal_free(&change->fresh);
	saved_lists_close(&change->saved);
	saved_lists_close(&change->embedded);
	in_force_close(&change->old);
	instance_close(&change->instance);
	allowances_free(&change->allowlist);
	allowances_free(&change->spared);
	vec_free(&change->links);
}

void proposal_begin(struct proposal *fresh, enum bw_origin origin,
		    const struct approx_request *approx)
{
	fresh->has_lists = true;
	fresh->origin = origin;
	fresh->lists.count = fresh->manifest.lists.count = 0;
	fresh->manifest.head = (struct manifest_head){ .builder = builder_digest(),
						       .approx_rate = approx->rate,
						       .approx_bits = approx->bits,
						       .approx_hashes = approx->hashes };
}

void proposal_add(struct proposal *fresh, const struct list *list, const struct list_facts *facts)
{
	struct list_facts *added = vec_push(&fresh->manifest.lists, struct list_facts);

	*added = *facts;
	added->flags &= ~FACTS_LEFT_OUT;
	if (list)
		*vec_push(&fresh->lists, struct list) = *list;
	else
		added->flags |= FACTS_LEFT_OUT;
}

const struct list *saved_lists_find_whole(const struct saved_lists *saved,
					  const struct list_facts *facts)
{
	const struct list *list = lists_find(&saved->lists, facts->name);

	if (!list || list_count(list) != facts->entries)
		return NULL;
	return !facts->content || list_digest(list) == facts->content ? list : NULL;
}

/* Early, so that a failure is that of the list which causes it. */
static int check_joined_allowlist(const struct change *change)
{
	AUTO_ALLOWANCES struct allowances all = { 0 }, own = { 0 }, joined = { 0 };

	allowlist_join_lists(&all, &change->fresh.lists);
	if (!all.items.count)
		return 0;
	allowlist_of_image(&change->old.view, &change->old.manifest, &own, &joined);
	allowances_add_all(&all, change->request.allowlist ?: &own);
	return allowlist_check(&all);
}

int change_build(struct change *change)
{
	struct proposal *fresh = &change->fresh;
	const struct bw_header *old = bw_view_header(&change->old.view);
	const struct approx_request approx = manifest_approx(&fresh->manifest);

	image_free(&fresh->image);
	if (old && old->origin == fresh->origin && !change->request.rebuild &&
	    manifest_same_lists(&fresh->manifest, &change->old.manifest))
		return 0;
	if (check_joined_allowlist(change) ||
	    image_build(&fresh->image, &fresh->lists, &approx, &fresh->notes))
		return -1;
	image_header(&fresh->image)->origin = fresh->origin;
	if (fresh->origin == BW_ORIGIN_CONFIG)
		fresh->embedded = saved_lists_embed(&fresh->image, &fresh->lists);
	return 0;
}

/* An image from before manifests has only its saved lists to tell the guard what was accepted. */
static void open_saved(struct change *change)
{
	struct list_facts *facts;

	saved_lists_close(&change->saved);
	saved_lists_close(&change->embedded);
	saved_lists_open_embedded(&change->embedded, &change->old.view,
				  change->old.manifest.head.embedded);
	if (change->old.view.base)
		saved_lists_open_seed(&change->saved, change->old.manifest.head.seed);
	vec_for_each(facts, &change->old.manifest.lists) {
		const struct list *list =
			facts->content ? NULL : saved_lists_find_whole(&change->saved, facts);

		if (list)
			guard_judge(list, NULL, &(struct guard_terms){ .force = true }, facts);
	}
}

static int make_plan(struct change *change, change_plan *plan, void *context)
{
	proposal_free(&change->fresh);
	open_saved(change);
	return plan(change, context);
}

/* Reading and building are slow, and hold no lock unless they have been overtaken once. */
static int plan_and_lock(struct change *change, change_plan *plan, void *context)
{
	uint64_t planned_against = 0;

	if (plan || change->request.dry_run) {
		if (instance_try_open(&change->instance, INSTANCE_READ) < 0 ||
		    in_force_open(&change->old, &change->instance))
			return -1;
		if (change->instance.state)
			instance_unlock(&change->instance);
		if (plan && make_plan(change, plan, context))
			return -1;
		if (change->request.dry_run)
			return 0;
		planned_against = change->old.manifest.head.seed + change->old.on_trial;
		instance_close(&change->instance);
	}
	if (trial_open_settled(&change->instance, INSTANCE_CREATE) ||
	    in_force_open(&change->old, &change->instance))
		return -1;
	if (plan && planned_against != change->old.manifest.head.seed + change->old.on_trial)
		return make_plan(change, plan, context);
	return 0;
}

/* All interfaces share the lists, which `attach IFACE LIST` does not look like it changes. */
static int check_other_links(const struct change *change)
{
	const struct bw_view fresh = change_view(change);
	const struct bw_list_info *infos;
	const uint32_t count = view_lists(&change->old.view, &infos);
	const struct link *other;

	if (!change->fresh.image.lines.count || change->request.force)
		return 0;
	vec_for_each(other, &change->links)
		for (uint32_t i = 0; other != change->link && other->owner == OWNER_US && i < count;
		     i++)
			if (!view_find_list(&fresh, infos[i].name))
				return fail(
					"this would take the list %s away from %s, as all interfaces share one set; name every list, attach with no LIST, or use `load`",
					infos[i].name, other->name);
	return 0;
}

static int check_link(struct change *change)
{
	if (!change->request.interface)
		return 0;
	if (links_read(&change->instance, &change->links))
		return -1;
	change->link = links_find(&change->links, change->request.interface);
	if (!change->link || link_check(&change->links, change->link, change->request.mode))
		return -1;
	change->changed |= change->link->owner != OWNER_US || link_problem(change->link) ||
			   !link_is_in_mode(change->link, change->request.mode);
	return check_other_links(change);
}

static void gather_allowlist(struct change *change)
{
	AUTO_ALLOWANCES struct allowances own = { 0 }, joined = { 0 };
	struct proposal *fresh = &change->fresh;
	size_t own_count;

	allowlist_of_image(&change->old.view, &change->old.manifest, &own, &joined);
	allowances_add_all(&change->allowlist, change->request.allowlist ?: &own);
	own_count = change->allowlist.items.count;
	if (change->lists_change)
		allowlist_join_lists(&change->allowlist, &fresh->lists);
	else
		allowances_add_all(&change->allowlist, &joined);
	fresh->manifest.head.joined_allowances = change->allowlist.items.count - own_count;
	allowances_add_all(&own, &joined);
	change->allowlist_changes = !allowances_equal(&own, &change->allowlist);
}

/* Returns whether a verdict depends on the difference, or -1. Most hosts are on no list. */
static int gather_spared(struct change *change)
{
	AUTO_ALLOWANCES struct allowances old = { 0 }, differing = { 0 };

	if (spared_for_load(&change->spared, &change->old.view, change->request.at_boot))
		return -1;
	allowances_read(&old, &change->old.view, BW_ALLOW_SPARED);
	spared_missing(&change->old.view, &old, &change->spared, &differing);
	if (change->request.keep_spared) {
		allowances_add_all(&change->spared, &differing);
		allowances_free(&differing);
	}
	spared_missing(&change->old.view, &change->spared, &old, &differing);
	return differing.items.count > 0;
}

/* Whether an interface that is filtered, or is about to be, has changed its zones; or -1. */
static int gather_zones(struct change *change)
{
	const struct bw_view image = change_view(change);
	const struct link *link;

	if (!image_has_zones(&image))
		return 0;
	if (!change->links.count && links_read(&change->instance, &change->links))
		return -1;
	vec_for_each(link, &change->links)
		if ((link == change->link || link->owner == OWNER_US) &&
		    !link_zones_are_current(&change->links, link, &image))
			return 1;
	return change->request.rezone;
}

static int set_host_part(struct change *change)
{
	AUTO_ALLOWANCES struct allowances all = { 0 };
	struct proposal *fresh = &change->fresh;

	allowances_add_all(&all, &change->allowlist);
	allowances_add_all(&all, &change->spared);
	if (image_set_allowances(&fresh->image, &all) ||
	    links_set_zones(&change->links, &fresh->image))
		return -1;
	manifest_append(&fresh->manifest, &fresh->image);
	return 0;
}

int change_add_host_part(struct change *change)
{
	const struct bw_view *old = &change->old.view;
	struct proposal *fresh = &change->fresh;
	int host_change;

	change->lists_change = fresh->image.lines.count;
	if (!change->lists_change && !old->base && !change->request.allowlist)
		return 0;
	if (!change->lists_change && !fresh->has_lists)
		manifest_copy(&fresh->manifest, &change->old.manifest);
	fresh->manifest.head.embedded =
		change->lists_change ? fresh->embedded : change->old.manifest.head.embedded;
	gather_allowlist(change);
	host_change = gather_spared(change) | gather_zones(change);
	if (host_change < 0)
		return -1;
	change->changed |= change->lists_change || change->allowlist_changes || host_change;
	if (!change->lists_change && !old->base)
		image_start(&fresh->image);
	else if (!change->lists_change &&
		 (change->allowlist_changes || host_change ||
		  (fresh->has_lists && !manifest_fits(&fresh->manifest, old))))
		image_copy(&fresh->image, old, bw_view_header(old)->portable_lines);
	fresh->manifest.head.seed = fresh->image.lines.count ? image_header(&fresh->image)->seed :
							       bw_view_header(old)->seed;
	return fresh->image.lines.count ? set_host_part(change) : 0;
}

int change_run(struct change *change, change_plan *plan, void *context)
{
	int result = -1;

	if (!plan_and_lock(change, plan, context) && !check_link(change) &&
	    !change_add_host_part(change))
		result = change->request.dry_run ? 0 : change_publish(change);
	if (change->instance.state)
		instance_unlock(&change->instance);
	change->changed &= !result;
	return result;
}
