/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The configuration file and its conf.d. docs/configuration.md describes them. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "limits/limit.h"
#include "links/wanted.h"
#include "lists/read.h"

#define CONFIG_LINE_BYTES 4096
#define CONFIG_NAME_MAX 64
#define CONFIG_NAME_START "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
#define CONFIG_HOST_NAME_MAX 80
#define CONFIG_HOSTS_MAX 64
#define CONFIG_SOURCES_MAX 64

/* How far the guard lets a list go. */
struct guard_limits {
	double max_coverage; /* a share of either family's public space, or 0 if not stated */
	bool may_shrink;
};

/* One [list NAME] section, or what the options say of the lists on the command line. */
struct config_list {
	char name[CONFIG_NAME_MAX + 1];
	bool enabled;
	struct vec files; /* const char *: a section has these or @urls */
	struct vec urls;  /* const char * */
	bool asn_url;	  /* the first of @urls is its asn-list, which goes with @files too */
	const char *ca_file;
	const char *header_file;
	uint64_t timeout;  /* nanoseconds */
	uint64_t interval; /* nanoseconds, or 0 if not stated */
	uint64_t max_age;  /* nanoseconds, or 0 for never */
	uint64_t max_bytes;
	struct list_options options;
	struct read_options read; /* it owns the selectors, which are joined from repeats */
	struct guard_limits guard;
	struct vec stated; /* struct stated_setting */
};

static inline bool config_list_is_feed(const struct config_list *list)
{
	return list->urls.count;
}

static inline const char *config_list_kind(const struct config_list *list)
{
	return config_list_is_feed(list) ? "feed" : "file";
}

/* Fails for a path that could keep an unattended load waiting for ever. */
int config_refuse_pipe(const char *path, struct error *error);

/* Appends the list NAME, of all the section's files, and NAME/FILE for each in a directory. */
int config_list_read_files(struct vec *lists, const struct config_list *section, bool force,
			   struct error *error);

void config_list_free(struct config_list *list);
#define AUTO_CONFIG_LIST __attribute__((cleanup(config_list_free)))

/* All zero is empty. */
struct config {
	struct vec interfaces;	/* const char *: names and globs */
	struct vec allow_hosts; /* const char * */
	struct vec allows;	/* const char * */
	enum link_mode mode;
	double approximate; /* the rate, or 0 for exact */
	struct history_setting {
		bool is_stated;
		uint64_t nanoseconds;
	} history;
	struct vec stated;   /* struct stated_setting: those above */
	struct vec lists;    /* struct config_list: those that are enabled */
	struct vec disabled; /* struct config_list */
	struct vec limits;   /* struct limit */
	char *text;	     /* all the files as one, for config_parse(); it may hold secrets */
};

static inline struct link_wishes config_link_wishes(const struct config *config)
{
	return (struct link_wishes){ &config->interfaces, config->mode };
}

/* How long generations and ended bans are kept, in nanoseconds. */
static inline uint64_t config_history(const struct config *config)
{
	return config->history.is_stated ? config->history.nanoseconds : 30 * 86400ULL * BW_SECOND;
}

/* $BLOOMWALL_CONFIG, or the file in /etc. */
const char *config_path(void);

#define CONFIG_ABSENT 1
#define CONFIG_IS_EMPTY "%s has nothing in it, as after a save to a full disk; restore it"

/*
 * Reads the file at @path, and then each *.conf in the conf.d beside it. Returns 0, CONFIG_ABSENT
 * with no cause set, or -1. Unless it returns 0, @config is empty.
 */
int config_read_at(struct config *config, const char *path, struct error *error);

/* The same, for config_path(). */
int config_try_read(struct config *config, struct error *error);

/* The same, but a file that is absent or has nothing in it is an error. */
int config_read(struct config *config, struct error *error);

/* That error for @config, which has been read from @path, if it is empty. */
int config_refuse_empty(const struct config *config, const char *path, struct error *error);

/* Reads one file, which messages call @path. */
int config_parse(struct config *config, FILE *file, const char *path, struct error *error);

/* Brings @config->text up to date with its limits. */
void config_write_text(struct config *config);

/* The section with this name, enabled or not, or NULL. */
const struct config_list *config_find(const struct config *config, const char *name);

/* The same for the name of a list, which is SECTION/FILE if it comes from a directory. */
const struct config_list *config_section_of(const struct config *config, const char *list);

void config_free(struct config *config);
#define AUTO_CONFIG __attribute__((cleanup(config_free)))
