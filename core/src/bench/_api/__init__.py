"""The functions behind `import bench`, which the command line calls as well."""
