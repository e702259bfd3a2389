/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The one table of settings, behind the keys of the file, the options, the help and the man page.
 */
#pragma once

#include "config/config.h"

enum setting_trait {
	SETTING_GLOBAL = 1 << 0, /* it comes before the first list */
	SETTING_FEED = 1 << 1,	 /* it needs a url */
	SETTING_REPEATS = 1 << 2,
	SETTING_PATH = 1 << 3,	   /* as a key, it must be absolute */
	SETTING_KEY_ONLY = 1 << 4, /* no option comes of it */
	/* The step that uses it. A command that takes that step has it as an option. */
	SETTING_READ = 1 << 5,
	SETTING_BUILD = 1 << 6,
	SETTING_LOAD = 1 << 7,
};

struct setting {
	const char *name;
	const char *value; /* for the help; NULL for yes or no, and an option with no argument */
	unsigned int traits;
	/* Returns NULL, or a static phrase that says what is wrong. It may cut @text up. */
	const char *(*parse)(char *text, void *field);
	size_t offset; /* of the field, in a struct config or a struct config_list */
	const char *help;
};

struct stated_setting {
	const struct setting *setting;
	char *value;  /* as written */
	char *parsed; /* the copy that the field points into */
};

/* It ends with one that has no name. */
extern const struct setting settings[];

/* `interfaces` is both a global setting and a list's. Of any other name there is one. */
const struct setting *setting_find(const char *name, bool in_list);

/* The keys of a limit use these two as well. Their fields are a bool and a struct bw_zone. */
const char *parse_flag(char *text, void *flag);
const char *parse_zone(char *text, void *field);

extern const char *const match_names[BW_MATCHES];

/* Sets a field of @config or of @list, and adds to its @stated. Returns NULL, or what is wrong. */
const char *setting_apply(const struct setting *setting, struct config *config,
			  struct config_list *list, const char *value);

/* Whether one of @stated has any of @traits. */
bool settings_have(const struct vec *stated, unsigned int traits);

/* Writes "name=value" lines for those of @stated that have all of @traits. */
void settings_print(FILE *out, const struct vec *stated, unsigned int traits);

/* Why the settings of @list do not go together, or NULL. */
const char *settings_conflict(const struct config_list *list);

void settings_free(struct vec *stated);
