// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/configured.h"

#include <stdlib.h>

#include "base/message.h"
#include "feeds/feed.h"
#include "feeds/store.h"
#include "policy/allowlist.h"
#include "policy/last_good.h"
#include "policy/section.h"

#define UNCONFIRMED \
	"this configuration was tried and not confirmed, so the lists stay as they were; mend it, or run `bloomwall load`"

struct plan {
	struct configured *configured;
	struct section_context context;
	struct manifest last_boot;
	struct section *sections;
	size_t count;
};

static void plan_free(struct plan *plan)
{
	for (size_t i = 0; i < plan->count; i++)
		section_free(&plan->sections[i]);
	free(plan->sections);
	manifest_free(&plan->last_boot);
}

static void keep_failure(struct configured *configured)
{
	free(configured->failure);
	configured->failure = must(strdup(last_message()));
}

static bool is_by_operator(const struct configured *configured)
{
	return configured->occasion == OCCASION_LOAD;
}

const char *configured_must_wait(const struct in_force *old)
{
	if (old->on_trial)
		return "a change is on trial, so the lists stay as they are; run `bloomwall confirm` or let it expire";
	if (in_force_is_by_hand(old))
		return "the lists in force were loaded by hand, so they stay; `bloomwall load` with no LIST returns to the configured ones";
	return NULL;
}

/* At boot no lists are there to stay, so those from before the trial are put together again. */
static const char *reason_to_stay(struct configured *configured, const struct in_force *old)
{
	if (is_by_operator(configured) || configured->is_before_trial)
		return NULL;
	if (configured_must_wait(old) || !tried_matches(configured->config))
		return configured_must_wait(old);
	if (old->view.base || configured->occasion != OCCASION_START ||
	    last_good_config(&configured->confirmed))
		return UNCONFIRMED;
	configured->config = &configured->confirmed;
	configured->is_before_trial = true;
	say(UNCONFIRMED);
	keep_failure(configured);
	return NULL;
}

static void read_sections(struct plan *plan, struct change *change, bool stays)
{
	const struct config *config = plan->configured->config;
	struct section_context *context = &plan->context;

	*context = (struct section_context){
		.change = change,
		.accepted = &change->old.manifest,
		.saved = &change->saved,
		.takes_downloads = plan->configured->occasion == OCCASION_UPDATE,
		.skips_files = plan->configured->is_before_trial ||
			       (stays && in_force_is_configured(&change->old)),
		.keeps_by_hand = !is_by_operator(plan->configured),
	};
	if (!in_force_is_configured(&change->old) || stays) {
		last_good_manifest(&plan->last_boot);
		saved_lists_open_seed(&change->fresh.last_boot, plan->last_boot.head.seed);
		context->accepted = &plan->last_boot;
		context->saved = &change->fresh.last_boot;
		context->keeps_by_hand = false;
	}
	change->fresh.saved_is_current = context->saved == &change->saved;
	plan->count = config->lists.count;
	plan->sections = must_calloc(plan->count, sizeof(*plan->sections));
	for (size_t i = 0; i < plan->count; i++) {
		plan->sections[i].source = (const struct config_list *)config->lists.items + i;
		section_read(&plan->sections[i], context);
		if (plan->sections[i].has_failed)
			keep_failure(plan->configured);
	}
}

/* What was accepted of a list that is left out still binds its next version. */
static void add_left_out(const struct plan *plan, const struct config_list *source)
{
	const struct list_facts *facts;

	vec_for_each(facts, &plan->context.accepted->lists)
		if (name_is_under(facts->name, source->name) && !(facts->flags & FACTS_BY_HAND))
			proposal_add(&plan->context.change->fresh, NULL, facts);
}

static bool is_in_a_section(const struct plan *plan, const char *name)
{
	for (size_t i = 0; i < plan->count; i++)
		if (name_is_under(name, plan->sections[i].source->name))
			return true;
	return false;
}

static int say_not_saved(const char *name)
{
	return fail(
		"the entries of %s are no longer on record, so all lists stay as they are in force until it loads again",
		name);
}

static int add_by_hand(const struct plan *plan)
{
	const struct list_facts *facts;

	vec_for_each(facts, &plan->context.accepted->lists) {
		const struct list *list;

		if (!(facts->flags & FACTS_BY_HAND) || is_in_a_section(plan, facts->name))
			continue;
		list = section_recall(&plan->context, facts);
		if (!list)
			return say_not_saved(facts->name);
		proposal_add(&plan->context.change->fresh, list, facts);
	}
	return 0;
}

/* Proposes each section in the version that it has reached. */
static int propose(const struct plan *plan)
{
	const struct config *config = plan->configured->config;
	struct proposal *fresh = &plan->context.change->fresh;
	const struct config_list *disabled;

	proposal_begin(fresh, BW_ORIGIN_CONFIG,
		       &(struct approx_request){ .rate = config->approximate });
	for (struct section *section = plan->sections; section < plan->sections + plan->count;
	     section++) {
		const struct version *version = section_version(section);

		for (size_t i = 0; version && i < version->lists.count; i++)
			proposal_add(fresh, (const struct list *)version->lists.items + i,
				     (const struct list_facts *)version->facts.items + i);
		if (!version)
			add_left_out(plan, section->source);
		else if (version != &section->versions[VERSION_ACCEPTED])
			fresh->saved_is_current = false;
	}
	if (plan->context.keeps_by_hand && add_by_hand(plan))
		return -1;
	vec_for_each(disabled, &config->disabled)
		if (!manifest_find(&fresh->manifest, disabled->name))
			add_left_out(plan, disabled);
	return 0;
}

static int build(const struct plan *plan)
{
	return propose(plan) ?: change_build(plan->context.change);
}

static int build_in_silence(const struct plan *plan)
{
	const bool was_muted = say_mute(true);
	const int result = build(plan);

	say_mute(was_muted);
	return result;
}

/* Moves each of @some on to the version @kind if that builds with the rest. It halves to find out.
 */
static void admit(struct plan *plan, struct section **some, size_t count, enum version_kind kind)
{
	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		some[i]->reach = kind;
	if (!build_in_silence(plan))
		return;
	for (size_t i = 0; i < count; i++)
		some[i]->reach = kind - 1;
	if (count > 1) {
		admit(plan, some, count / 2, kind);
		admit(plan, some + count / 2, count - count / 2, kind);
		return;
	}
	keep_failure(plan->configured);
	say("list %s does not build with the others: %s", (*some)->source->name,
	    plan->configured->failure);
	keep_failure(plan->configured);
	(*some)->versions[kind].is_usable = false;
	section_fail(*some, &plan->context);
}

/* Whether its files hold just what was accepted before, which built then. */
static bool is_as_accepted(const struct plan *plan, const struct version *version)
{
	const struct list_facts *facts;

	vec_for_each(facts, &version->facts) {
		const struct list_facts *before =
			manifest_find(plan->context.accepted, facts->name);

		if (!before || before->content != facts->content || before->flags & FACTS_LEFT_OUT)
			return false;
	}
	return true;
}

/* If the best versions do not build together, those that were accepted first keep their place. */
static int build_what_fits(struct plan *plan)
{
	if (!build_in_silence(plan))
		return 0;
	for (struct section *section = plan->sections; section < plan->sections + plan->count;
	     section++)
		section->reach = is_as_accepted(plan, &section->versions[VERSION_LOCAL]) ?
					 VERSION_LOCAL :
					 VERSION_ACCEPTED;
	if (build(plan))
		return -1;
	for (enum version_kind kind = VERSION_LOCAL; kind < VERSIONS; kind++) {
		AUTO_VEC struct vec waiting = { 0 };

		for (size_t i = 0; i < plan->count; i++)
			if (plan->sections[i].reach < kind &&
			    plan->sections[i].versions[kind].is_usable)
				*vec_push(&waiting, struct section *) = &plan->sections[i];
		admit(plan, waiting.items, waiting.count, kind);
	}
	return build(plan);
}

static bool is_in_force(const struct plan *plan, const struct config_list *source)
{
	const struct manifest *old = &plan->context.change->old.manifest;

	return plan->context.accepted == old && manifest_find_under(old, source->name);
}

/* Says what becomes of each list that is not as configured. Fails if one would be lost. */
static int account_for_sections(const struct plan *plan)
{
	int result = 0;

	for (struct section *section = plan->sections; section < plan->sections + plan->count;
	     section++) {
		const char *name = section->source->name;
		const bool has_version = section_version(section);

		if (!has_version && section->is_expired)
			say("%s is older than its max-age, and is left out", name);
		else if (!has_version && is_in_force(plan, section->source))
			result = say_not_saved(name);
		else if (section->is_by_hand)
			say("%s stays as `load --only` gave it; `bloomwall load` returns to the configured one",
			    name);
		else if (section->has_failed)
			say("%s %s", name,
			    !has_version		       ? "is left out" :
			    is_in_force(plan, section->source) ? "stays as it is in force" :
								 "stays as it was last accepted");
		else if (section->is_unfetched && !plan->context.takes_downloads)
			say("%s has not been fetched yet; `bloomwall update` does that", name);
	}
	return result;
}

static int accept_download(const struct plan *plan, struct section *section)
{
	struct version *download = &section->versions[VERSION_DOWNLOAD];
	const struct config_list *feed = section->source;
	struct list_facts *facts = download->facts.items;

	if (feed_accept(feed, feed->read.force)) {
		download->is_usable = false;
		keep_failure(plan->configured);
		section_fail(section, &plan->context);
		return -1;
	}
	facts->inputs = section_inputs(feed);
	*vec_push(&plan->configured->fetched, struct list_facts) = *facts;
	return 0;
}

/* A download is kept once it has built with the others, and goes into force only if it is kept. */
static int accept_downloads(const struct plan *plan)
{
	int unkept = 0;

	for (size_t i = 0; i < plan->count; i++)
		if (section_version(&plan->sections[i]) ==
		    &plan->sections[i].versions[VERSION_DOWNLOAD])
			unkept |= accept_download(plan, &plan->sections[i]);
	if (unkept)
		return build(plan);
	return plan->configured->fetched.count ? propose(plan) : 0;
}

/* The note of a refused download outlasts a load that has not looked at it. */
static void forget_failures(const struct plan *plan)
{
	for (size_t i = 0; i < plan->count; i++) {
		const struct config_list *source = plan->sections[i].source;

		if (!plan->sections[i].has_failed &&
		    (plan->context.takes_downloads || !config_list_is_feed(source) ||
		     !feed_has(source, FEED_CANDIDATE)))
			store_note(source, STEP_LOAD, 0);
	}
}

static bool has_downloads(const struct configured *configured)
{
	const struct config_list *source;

	vec_for_each(source, &configured->config->lists)
		if (config_list_is_feed(source) && feed_has(source, FEED_CANDIDATE))
			return configured->occasion == OCCASION_UPDATE;
	return false;
}

/* Lists without their allowlist could lock the operator out. */
static int read_allowlist(struct configured *configured, struct change *change)
{
	if (change->request.allowlist || !configured->config->allows.count)
		return 0;
	if (configured->is_before_trial ||
	    allowlist_read_configured(&configured->allowlist, configured->config)) {
		keep_failure(configured);
		if (is_by_operator(configured))
			return -1;
		if (change->old.view.base) {
			say("the allowlist stays as it is in force");
			return 0;
		}
		if (last_good_allowlist(&configured->allowlist))
			return fail(
				"no lists are loaded without their allowlist; mend it and try again");
		say("using the allowlist as it last loaded");
	}
	change->request.allowlist = &configured->allowlist;
	return 0;
}

static int plan_configured(struct change *change, void *context)
{
	struct plan plan __attribute__((cleanup(plan_free))) = { .configured = context };
	struct configured *configured = context;
	const char *stays = reason_to_stay(configured, &change->old);

	if (stays && !configured->config->lists.count)
		return 0;
	if (stays && !has_downloads(configured))
		return fail("%s", stays);
	if (!stays && read_allowlist(configured, change))
		return -1;
	read_sections(&plan, change, stays);
	if (!(is_by_operator(configured) && configured->failure) && build_what_fits(&plan))
		return -1;
	if (is_by_operator(configured) && configured->failure)
		return fail("nothing was changed");
	if (accept_downloads(&plan) || account_for_sections(&plan))
		return -1;
	if (is_by_operator(configured) && !change->fresh.lists.count)
		return fail("nothing was changed");
	if (!change->request.dry_run)
		forget_failures(&plan);
	if (!stays)
		return 0;
	change->fresh.manifest.head.seed = plan.last_boot.head.seed;
	last_good_save_manifest(&change->fresh.manifest);
	return fail("%s", stays);
}

void configured_confirm(const struct manifest *in_force)
{
	tried_forget();
	last_good_save_manifest(in_force);
}

int configured_change(struct configured *configured, struct change *change)
{
	if (change_run(change, plan_configured, configured))
		return -1;
	if (change->request.dry_run || !change->fresh.has_lists || configured->is_before_trial)
		return 0;
	if (change->request.trial) {
		if (change->changed)
			tried_save(configured->config);
		return 0;
	}
	configured_confirm(&change->fresh.manifest);
	last_good_save_config(configured->config);
	if (change->request.allowlist == &configured->allowlist)
		last_good_save_allowlist(&configured->allowlist);
	return 0;
}

void configured_free(struct configured *configured)
{
	allowances_free(&configured->allowlist);
	config_free(&configured->confirmed);
	vec_free(&configured->fetched);
	free(configured->failure);
}
