/* Hadoop's settings, gathered from where Java Paimon looks for them. */
#ifndef PMAINT_IO_HADOOP_CONF_H
#define PMAINT_IO_HADOOP_CONF_H

#include "base/properties.h"

/*
 * Reads core-site.xml and hdfs-site.xml below HADOOP_HOME, in HADOOP_CONF_DIR and in the option
 * `hadoop-conf-dir`, and then the catalog's `options` with and without their prefix `hadoop.`.
 * What comes later wins.
 */
pmaint_error *pmaint__hadoop_conf_load(pmaint_properties **out, const pmaint_properties *options,
                                       apr_pool_t *pool);

/* The two steps of that. `*found` is set if the local file `name` exists, and else left alone. */
pmaint_error *pmaint__read_site(bool *found, pmaint_properties *conf, const char *folder,
                                const char *name, apr_pool_t *pool);
pmaint_error *pmaint__hadoop_conf_add(pmaint_properties *conf, const pmaint_properties *options);

/* A value with `${key}` and `${env.NAME}` filled in, or NULL. */
pmaint_error *pmaint__hadoop_conf_get(const char **out, const pmaint_properties *conf,
                                      const char *key, apr_pool_t *pool);

/* The permission bits that `fs.permissions.umask-mode` takes from new files. */
pmaint_error *pmaint__hadoop_umask(unsigned *out, const pmaint_properties *conf, apr_pool_t *pool);

#endif
