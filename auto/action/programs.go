package action

// programs is the one table of what nod knows of programs. See row for its notation, and roles.go for the roles.
var programs = [][]row{
	shellRows, interpreterRows, textRows, fileRows, systemRows, secretRows, networkRows,
	gitReadRows, gitRows, githubRows,
	projectRows, goRows, rustRows, nodeRows, nodeToolRows, pythonRows, javaRows, rubyRows,
	containerRows, composeRows, clusterRows, cloudRows, databaseRows,
}
