"""The lab's four experiments: settings in, results and sentences out."""
