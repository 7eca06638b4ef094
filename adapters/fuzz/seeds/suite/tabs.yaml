cases:
	- op: reduce
	  command: |
	    ./sum {values} {out}
	  name: mine
	  input: uniform:n=5,batch=2
	  batch: values:0
