/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The configuration file. docs/operations.md describes it. */
#pragma once

#include <stdio.h>

#include "links/link.h"
#include "lists/read.h"

#define CONFIG_LINE_BYTES 4096
#define CONFIG_NAME_MAX 64

/* One [list NAME] section. It has exactly one of @file and @url. */
struct config_list {
	char name[CONFIG_NAME_MAX + 1];
	uint32_t line;
	bool enabled;
	const char *file;
	const char *url;
	const char *ca_file;
	uint64_t timeout; /* nanoseconds */
	uint64_t max_bytes;
	struct list_options options;
	struct read_options read;
};

static inline const char *config_list_kind(const struct config_list *list)
{
	return list->url ? "feed" : "file";
}

/* All zero is empty. */
struct config {
	struct vec interfaces; /* const char * */
	struct vec allows;     /* const char * */
	enum link_mode mode;
	double approximate;  /* the rate, or 0 for exact */
	struct vec lists;    /* struct config_list: those that are enabled */
	struct vec disabled; /* struct config_list */
	struct vec strings;  /* char *: all that the rest points to */
};

/* $BLOOMWALL_CONFIG, or the file in /etc. */
const char *config_path(void);

#define CONFIG_ABSENT 1

/* Returns 0, CONFIG_ABSENT in silence, or -1. Unless it returns 0, @config is empty. */
int config_try_read(struct config *config);

/* The same, but an absent file is an error. */
int config_read(struct config *config);

/* Messages call the file @path. */
int config_parse(struct config *config, FILE *file, const char *path);

/* The section with this name, enabled or not, or NULL. */
const struct config_list *config_find(const struct config *config, const char *name);

void config_free(struct config *config);
#define AUTO_CONFIG __attribute__((cleanup(config_free)))
