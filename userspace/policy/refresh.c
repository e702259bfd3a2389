// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/refresh.h"

#include <stdlib.h>

#include "feeds/feed.h"
#include "feeds/store.h"

struct plan {
	struct refresh *refresh;
	struct change *change;
	struct config_list allow_files;
	struct vec sections; /* struct section */
	struct vec others;   /* struct held_list: those of no enabled section */
};

static void plan_free(struct plan *plan)
{
	struct section *section;

	vec_for_each(section, &plan->sections)
		section_free(section);
	vec_free(&plan->sections);
	held_lists_free(&plan->others);
	config_list_free(&plan->allow_files);
}

void refresh_note_failure(struct refresh *refresh, const char *cause)
{
	free(refresh->failure);
	refresh->failure = must(strdup(cause));
}

static void add_section(struct plan *plan, const struct config_list *source, struct error *error)
{
	const struct refresh *refresh = plan->refresh;
	struct section *section = vec_push(&plan->sections, struct section);

	*section = (struct section){
		.source = source,
		.force = plan->change->request.force ||
			 strings_include(refresh->forced, source->name),
		.resumes = refresh->occasion == OCCASION_LOAD ||
			   strings_include(refresh->named, source->name),
	};
	section_read(section, plan->change, refresh->occasion, error);
	held_lists_remove_under(&plan->others, source->name);
}

/*
 * Removes the lists whose section is gone. One that is only disabled stays on record, so that the
 * guard can judge its next version by it.
 */
static void prune_others(struct plan *plan)
{
	struct held_list *lists = plan->others.items;

	for (size_t i = plan->others.count; i--;) {
		if (plan->refresh->occasion == OCCASION_LOAD)
			lists[i].flags &= ~HELD_ROLLED_BACK;
		if (lists[i].flags & HELD_BY_HAND)
			continue;
		/* Only `load` takes away the files of `allow` keys that are gone. */
		if (lists[i].flags & HELD_ALLOWANCES &&
		    (plan->refresh->occasion != OCCASION_LOAD ||
		     !name_is_under(lists[i].name, ALLOW_FILES)))
			continue;
		if (config_section_of(&plan->change->next.config, lists[i].name))
			lists[i].flags = (lists[i].flags | HELD_LEFT_OUT) & ~HELD_ROLLED_BACK;
		else
			held_lists_remove(&plan->others, &lists[i]);
	}
}

static void read_sections(struct plan *plan, bool prunes, struct error *error)
{
	const struct config *config = &plan->change->next.config;
	const struct config_list *source;

	held_lists_add_all(&plan->others, &plan->change->next.lists);
	section_of_allow_files(&plan->allow_files, config);
	if (config->allows.count)
		add_section(plan, &plan->allow_files, error);
	if (plan->change->next.by_hand)
		return;
	vec_for_each(source, &config->lists)
		add_section(plan, source, error);
	if (prunes)
		prune_others(plan);
}

static const struct vec *lists_of(const struct section *section)
{
	return &section->versions[section_version(section)];
}

/* The first allowlist that is configured and has no version to put in force, or NULL. */
static const struct section *missing_allowlist(const struct plan *plan)
{
	const struct section *section;

	vec_for_each(section, &plan->sections) {
		const struct held_list *first = lists_of(section)->items;

		if (section->source->options.allowlist && !section->stays &&
		    (!first || !held_allows(first)))
			return section;
	}
	return NULL;
}

/* While an allowlist is missing, a blocklist that is new or has new settings must wait. */
static bool waits_for_allowlist(const struct plan *plan, const struct section *section)
{
	const struct held_list *old =
		held_lists_find_under(&plan->change->old.generation.lists, section->source->name);
	const struct held_list *first = lists_of(section)->items;

	return first && !first->options.allowlist && !section->stays &&
	       (!old || strcmp(old->settings, first->settings) != 0) && missing_allowlist(plan);
}

/* An allowlist does not expire, as no timer may empty one. */
static bool is_expired(const struct section *section)
{
	const struct config_list *source = section->source;

	return !section->stays && !source->options.allowlist &&
	       section_version(section) != VERSION_DOWNLOAD &&
	       feed_is_expired(source, FEED_ACCEPTED);
}

static void propose_section(const struct plan *plan, const struct section *section)
{
	const struct vec *old = &plan->change->old.generation.lists, *lists = lists_of(section);
	bool is_left_out = is_expired(section);
	const struct held_list *held;

	if (waits_for_allowlist(plan, section)) {
		held = held_lists_find_under(old, section->source->name);
		if (held && !(held->flags & HELD_BY_HAND))
			lists = &section->versions[VERSION_HELD];
		else
			is_left_out = true;
	}
	vec_for_each(held, lists)
		held_lists_add(&plan->change->next.lists, held)->flags |=
			is_left_out ? HELD_LEFT_OUT : 0;
}

/* Builds each section in the version that it has reached. */
static int build(const struct plan *plan, struct error *error)
{
	const struct section *section;

	held_lists_free(&plan->change->next.lists);
	vec_for_each(section, &plan->sections)
		propose_section(plan, section);
	held_lists_add_all(&plan->change->next.lists, &plan->others);
	return change_build(plan->change, error);
}

/* Gives each of @some its version @kind if they all build. If not, it tries each half. */
static void admit(struct plan *plan, struct section **some, size_t count, enum version_kind kind,
		  struct error *error)
{
	struct error attempt = { 0 };

	for (size_t i = 0; i < count; i++)
		some[i]->ceiling = kind;
	if (!count || !build(plan, &attempt))
		return;
	for (size_t i = 0; i < count; i++)
		some[i]->ceiling = kind - 1;
	if (count > 1) {
		admit(plan, some, count / 2, kind, error);
		admit(plan, some + count / 2, count - count / 2, kind, error);
		return;
	}
	error_set(error, "list %s does not build with the others: %s", (*some)->source->name,
		  attempt.cause);
	section_refuse(*some, kind, error->cause);
}

static void admit_all(struct plan *plan, bool allowlists, struct error *error)
{
	for (enum version_kind kind = VERSION_LOCAL; kind < VERSIONS; kind++) {
		AUTO_VEC struct vec waiting = { 0 };
		struct section *section;

		vec_for_each(section, &plan->sections)
			if (section->source->options.allowlist == allowlists &&
			    section->versions[kind].count)
				*vec_push(&waiting, struct section *) = section;
		admit(plan, waiting.items, waiting.count, kind, error);
	}
}

static bool has_lost_entries(const struct plan *plan)
{
	const struct held_list *held;

	vec_for_each(held, &plan->change->next.lists)
		if (!(held->flags & HELD_LEFT_OUT) && !shelf_has(&plan->change->old.shelf, held))
			return true;
	return false;
}

/* If the best versions do not build together, those that were accepted first keep their place. */
static int build_what_fits(struct plan *plan, struct error *error)
{
	struct section *section;

	if (!build(plan, &(struct error){ 0 }))
		return 0;
	if (has_lost_entries(plan))
		return build(plan, error);
	vec_for_each(section, &plan->sections)
		section->ceiling = VERSION_HELD;
	admit_all(plan, true, error);
	admit_all(plan, false, error);
	return build(plan, error);
}

/* A new limit could lock out those whom the missing allowlist is for, as a new list could. */
static int hold_back_limits(struct change *change, struct error *error)
{
	AUTO_VEC struct vec before = generation_limits(&change->old.generation);
	AUTO_VEC struct vec wanted = generation_limits(&change->next);
	const struct limit *limit;

	if (limits_equal(&before, &wanted))
		return 0;
	vec_for_each(limit, &wanted) {
		const struct limit *old = limits_find(&before, limit->name);
		struct limit removal = { 0 };

		if (old && limit_equal(old, limit))
			continue;
		memcpy(removal.name, limit->name, sizeof(removal.name));
		limits_put(&change->next.limits_by_hand, old ?: &removal);
		error_warn(error, "limit %s waits for the allowlist, and then for `bloomwall load`",
			   limit->name);
	}
	return change_build(change, error);
}

static void tell_of_section(const struct plan *plan, const struct section *section,
			    struct error *error)
{
	const enum occasion occasion = plan->refresh->occasion;
	const char *name = section->source->name;

	if (section->stays && occasion == OCCASION_TIMER)
		return;
	if (section->stays & HELD_ROLLED_BACK)
		error_warn(error, "%s stays as it was rolled back, until `bloomwall load`", name);
	else if (section->stays && section->source != &plan->allow_files)
		error_warn(
			error,
			"%s stays as `load --only` gave it; `bloomwall load` returns to the configured one",
			name);
	else if (lists_of(section)->count && is_expired(section))
		error_warn(error, "%s is older than its max-age, and is left out", name);
	else if (section->failure && !held_lists_find_under(&plan->change->next.lists, name))
		error_warn(error, "%s is left out", name);
	else if (section->failure && section_version(section) == VERSION_HELD)
		error_warn(error, "%s stays as it %s", name,
			   plan->change->old.view.base ? "is in force" : "was last accepted");
	else if (!lists_of(section)->count &&
		 (occasion == OCCASION_LOAD || occasion == OCCASION_START))
		error_warn(error, "%s has not been fetched yet; `bloomwall update` does that",
			   name);
}

/* Notes the outcome for `status`. A refused download stays noted until it is replaced. */
static void note_outcome(const struct plan *plan, const struct section *section)
{
	const struct config_list *source = section->source;

	if (section->failure)
		refresh_note_failure(plan->refresh, section->failure);
	if (section_version(section) == VERSION_DOWNLOAD)
		held_lists_add_all(&plan->refresh->fetched, lists_of(section));
	if (plan->change->request.dry_run || source == &plan->allow_files)
		return;
	if (section->failure || section_version(section) == VERSION_DOWNLOAD ||
	    !config_list_is_feed(source) || !feed_has(source, FEED_CANDIDATE))
		store_note(source, STEP_LOAD, section->failure);
}

static bool stops_load(const struct plan *plan)
{
	const struct section *section;

	if (plan->refresh->occasion != OCCASION_LOAD)
		return false;
	vec_for_each(section, &plan->sections)
		if (section->local_has_failed)
			return true;
	return false;
}

int refresh_lists(struct refresh *refresh, struct change *change, bool prunes, struct error *error)
{
	struct plan plan
		__attribute__((cleanup(plan_free))) = { .refresh = refresh, .change = change };
	const struct section *section;
	int result;

	read_sections(&plan, prunes, error);
	result = stops_load(&plan) ? -1 : build_what_fits(&plan, error);
	vec_for_each(section, &plan.sections)
		note_outcome(&plan, section);
	if (stops_load(&plan))
		return error_fail(error, "nothing was changed");
	if (result)
		return -1;
	vec_for_each(section, &plan.sections)
		tell_of_section(&plan, section, error);
	section = missing_allowlist(&plan);
	if (section) {
		error_set(
			error,
			"the allowlist %s has never loaded, so no new blocklist is loaded until it has",
			section->source->name);
		if (!refresh->failure)
			refresh_note_failure(refresh, error->cause);
	}
	if (refresh->occasion != OCCASION_LOAD)
		return section ? hold_back_limits(change, error) : 0;
	if (section)
		return error_fail(error, "nothing was changed");
	/* `load` needs only a feed's last good copy, so a refused download is no failure. */
	free(refresh->failure);
	refresh->failure = NULL;
	return 0;
}

void refresh_free(struct refresh *refresh)
{
	held_lists_free(&refresh->fetched);
	free(refresh->failure);
	refresh->failure = NULL;
}
